"""The one table of streams: the images that recordings and data sets keep of a frame."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from sofa_plugin.config.schema import require_among
from sofa_plugin.config.text import items
from surreal_native import InputError

type Encoding = Literal["colour", "ids", "float", "flags", "flow", "directions", "matrices"]
RIGHT = "_right"  # in a stereo recording, the right view's streams end so
ADVICE = {"restore": "--restore", "stereo": "--stereo BASELINE"}


@dataclass(frozen=True)
class Stream:
    source: str  # the attribute of a frame that holds it; `following` is the next frame
    encoding: Encoding
    help: str
    recording: str | None = None  # its name in a recording, if recordings have it
    dataset: str | None = None  # its name in a data set, likewise
    needs: Literal["restore", "stereo", "flow"] | None = None
    optional: bool = False  # whether a data set has it only if `save` names it
    folder: str | None = None  # in a data set, if that differs from its name

    def suffix(self, jpeg: bool = False) -> str:
        if self.encoding == "float":
            return ".tiff"
        if self.encoding == "matrices":
            return ".npy"
        return ".jpg" if jpeg and self.encoding == "colour" else ".png"


STREAMS = (
    Stream("stylized", "colour", "the finished image", "stylized", "image", folder="images"),
    Stream("mask", "ids", "each pixel's class, by the annotation table", dataset="mask", folder="masks"),
    Stream("instances", "ids", "each annotated pixel's label id", dataset="instances"),
    Stream("depth", "float", "distance along the optical axis, in scene units", "depth", "depth", optional=True),
    Stream("raw", "colour", "the image as SOFA drew it", "raw", "raw", optional=True),
    Stream("restored", "colour", "the image after restoration", "restored", "restored", "restore", optional=True),
    Stream("labels", "ids", "each pixel's label id", "labels"),
    Stream("normals", "directions", "unit normals, in the camera's frame", "normals", "normals", optional=True),
    Stream("poses", "matrices", "each label's pose in the scene, by its id", "poses", "poses", optional=True),
    Stream("right.stylized", "colour", "the right view", dataset="right", needs="stereo"),
    Stream("disparity", "float", "the left view's true disparity, in pixels", "disparity", "disparity", "stereo"),
    Stream("occlusion", "flags", "what the right view does not show", "occlusion", "occlusion", "stereo"),
    Stream("following.stylized", "colour", "the next frame", dataset="next", needs="flow"),
    Stream("following.motion.flow", "flow", "the true optical flow, in pixels", None, "flow", "flow", optional=True),
    Stream("following.motion.occlusion", "flags", "what the next frame does not show", None, "flow_occlusion", "flow"),
)
IN_RECORDINGS = {stream.recording: stream for stream in STREAMS if stream.recording}
IN_DATASETS = {stream.dataset: stream for stream in STREAMS if stream.dataset}


def with_right(names: Collection[str], stereo: bool) -> list[str]:
    """A stereo recording has each stream of a single view twice."""
    twins = [name + RIGHT for name in names if name not in IN_RECORDINGS or IN_RECORDINGS[name].needs != "stereo"]
    return [*names, *twins] if stereo else [*names]


def streams_to_save(wanted: Sequence[str], restore: bool, stereo: bool) -> list[str]:
    names = list(dict.fromkeys(items(wanted) if isinstance(wanted, str) else wanted))
    require_among("stream", names, IN_RECORDINGS)
    for name in names:
        needs = IN_RECORDINGS[name].needs
        if needs and not {"restore": restore, "stereo": stereo}[needs]:
            raise InputError(f"the stream {name} needs {ADVICE[needs]}")
    return with_right(names, stereo)
