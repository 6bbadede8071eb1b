"""A kit for training tasks: phases, instruments that pivot in a port, scripts, score sheets, practice and replay.

Lengths are in millimetres, angles in radians and times in seconds.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported when it is first used, as some need SciPy, which loads slowly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
