"""Makes a SOFA scene look like real surgery while it runs."""

import lazy_loader

# __init__.pyi lists the public names. Each is imported when it is first used, so that the command starts at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
