"""The argument of the kernel that `Optics` and `Degradation` share."""

from typing import NamedTuple


class Effects(NamedTuple):
    """Everything that the kernel can do. optics_python.py defines each."""

    key: int
    blur: float = 0
    aperture: float = 0
    focus: float = 0
    glare: float = 0
    vignette: float = 0
    noise: float = 0
    haze: float = 0
    light: float = 1
    uneven: float = 0
    sharpen: float = 0
