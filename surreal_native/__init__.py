"""Arrays in, arrays out: styles, label-to-label style transfer and the visibility score. Nothing here needs SOFA."""

from surreal_native.backend import Backend, backends, instruction_set, thread_count
from surreal_native.errors import InputError, SurrealError, SurrealWarning, UnavailableError
from surreal_native.files import replacing
from surreal_native.style.blend import Weights
from surreal_native.style.model import Style
from surreal_native.style.stylizer import Alpha, Stylizer
from surreal_native.vision.visibility import Visibility, visibility

__all__ = [
    "Alpha",
    "Backend",
    "InputError",
    "Style",
    "Stylizer",
    "SurrealError",
    "SurrealWarning",
    "UnavailableError",
    "Visibility",
    "Weights",
    "backends",
    "instruction_set",
    "replacing",
    "thread_count",
    "visibility",
]
