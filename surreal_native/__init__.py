"""Arrays in, arrays out: style transfer, visibility, restoration and stereo. Nothing here needs SOFA."""

from surreal_native.backend.arrays import RGBImage, as_number, as_whole_number, to_device
from surreal_native.backend.choice import Backend, backends, instruction_set, set_self_test, thread_count
from surreal_native.errors import InputError, OutOfMemoryError, SurrealError, SurrealWarning, UnavailableError
from surreal_native.files import replacing
from surreal_native.style.clinic import Clinic
from surreal_native.style.model import Style
from surreal_native.style.statistics import Progress
from surreal_native.style.stylizer import Alpha, Stylizer
from surreal_native.style.weighting import Keyframes, RandomBlend, Weights
from surreal_native.vision.guided import guided_filter, photorealistic
from surreal_native.vision.luo import LuoVisibility, luo_visibility
from surreal_native.vision.optics import Degradation, Optics
from surreal_native.vision.restoration import Restorer, restore
from surreal_native.vision.stereo import StereoMatch, StereoMatcher, disparity, match_stereo
from surreal_native.vision.surface import depth_from_disparity, save_surface
from surreal_native.vision.visibility import Visibility, visibility, visibility_by_class


def _self_test(backend: Backend, reference: Backend) -> str:
    from surreal_native.self_test import mismatch  # only a machine with a GPU needs it

    return mismatch(backend, reference)


set_self_test(_self_test)

__all__ = [
    "Alpha",
    "Backend",
    "Clinic",
    "Degradation",
    "InputError",
    "Keyframes",
    "LuoVisibility",
    "Optics",
    "OutOfMemoryError",
    "Progress",
    "RGBImage",
    "RandomBlend",
    "Restorer",
    "StereoMatch",
    "StereoMatcher",
    "Style",
    "Stylizer",
    "SurrealError",
    "SurrealWarning",
    "UnavailableError",
    "Visibility",
    "Weights",
    "as_number",
    "as_whole_number",
    "backends",
    "depth_from_disparity",
    "disparity",
    "guided_filter",
    "instruction_set",
    "luo_visibility",
    "match_stereo",
    "photorealistic",
    "replacing",
    "restore",
    "save_surface",
    "thread_count",
    "to_device",
    "visibility",
    "visibility_by_class",
]
