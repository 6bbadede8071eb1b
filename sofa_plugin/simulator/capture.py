"""The capture component, as Python sees it."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.config import Settings
from sofa_plugin.errors import SceneError
from sofa_plugin.frames import Camera, Capture, Label
from sofa_plugin.frames.labels import make_labels, require_matches
from sofa_plugin.frames.motion import Motion
from sofa_plugin.simulator import shading
from sofa_plugin.simulator.hosts import Component, Node, assign_array, read_array, write_array
from surreal_native import RGBImage, Style

MAX_LAYERS = 8
NOTHING_DRAWN = (
    'the scene draws nothing: give each body <Node name="Visual"><OglModel name="model"/><IdentityMapping/></Node>, '
    'or add <VisualStyle displayFlags="showForceFields"/> to the root'
)


def node_paths(node: Node) -> list[str]:
    return [path for child in node.children for path in (child.getPathName(), *node_paths(child))]


@lru_cache(maxsize=2)
def camera_of(width: int, height: int, projection: bytes, model_view: bytes) -> Camera:
    """Frames share their camera while it stands still."""
    camera = Camera.from_opengl(width, height, np.frombuffer(projection), np.frombuffer(model_view))
    camera.matrix.flags.writeable = camera.world_to_camera.flags.writeable = False
    return camera


class CaptureComponent:
    """`labels` says what the ids in the frames so far stand for."""

    def __init__(self, root: Node, target: Component) -> None:
        self.labels: tuple[Label, ...] = ()
        self.count, self.size = 0, (0, 0)  # of the captures so far, and of the last one
        self._root = root
        component = root.addObject("SurrealCapture", name="SurrealCapture", target=target.getLinkPath())
        self._data = cache(component.findData)
        self._listing: object = None
        self.layers: tuple[str, ...] = ()
        self._tracking = self._shaded = False
        self._tracked: NDArray[np.float32] | None = None  # the last tracked frame's depth

    def check(self, settings: Settings) -> None:
        """Refuses paths that are not in the scene, once that is known."""
        if self.labels:
            nodes = node_paths(self._root)
            require_matches(settings, [*(label.name for label in self.labels), *nodes], nodes)

    def configure(self, settings: Settings) -> None:
        self._data("groups").value = list(settings.groups)
        self._data("opaque").value = list(settings.opaque)
        self._listing = None

    @property
    def mesh_paths(self) -> list[str]:
        """As the last draw with a shader found them."""
        return list(self._data("meshPaths").value)

    def shade(self, rows: NDArray[np.float32] | None) -> None:
        """With these numbers for each of the `mesh_paths`. With None, SOFA shades all."""
        if self._shaded != (rows is not None):
            self._shaded = rows is not None
            self._data("shader").value = shading.shader() if self._shaded else ""
            if self._shaded:
                assign_array(self._data("noise"), shading.textures())
        if rows is not None:
            assign_array(self._data("materials"), rows.ravel())

    def set_layers(self, paths: Sequence[str]) -> None:
        self._data("layers").value = list(paths)
        self.layers = tuple(paths)

    def track(self, tracking: bool) -> None:
        """Whether the next draws find the motion since the last one that did."""
        self._data("tracking").value = self._tracking = tracking

    def forget_motion(self) -> None:
        self._tracked = None

    def read(self) -> Capture:
        height, width = map(int, self._data("shape").value)
        self.count, self.size = self.count + 1, (width, height)
        projection, model_view = (self._data(name).value.tobytes() for name in ("projection", "modelView"))
        camera = camera_of(width, height, projection, model_view)
        depth = read_array(self._data("depth"), np.float32).reshape(height, width)
        covers = read_array(self._data("covers"), np.uint8).reshape(height, width) if self.layers else 0
        return Capture(
            time=self._root.getTime(),
            raw=read_array(self._data("color"), np.uint8).reshape(height, width, 3),
            labels=read_array(self._data("labels"), np.uint16).reshape(height, width),
            depth=depth,
            camera=camera,
            layers={path: np.asarray(covers & (1 << bit), bool) for bit, path in enumerate(self.layers)},
            motion=self._read_motion(depth, camera) if self._tracking else None,
        )

    def _read_motion(self, depth: NDArray[np.float32], camera: Camera) -> Motion | None:
        before, self._tracked = self._tracked, depth
        if before is None or before.shape != depth.shape:
            return None
        return Motion(read_array(self._data("motion"), np.float32).reshape(*depth.shape, 4), before, depth, camera)

    def read_labels(self, settings: Settings, style: Style) -> tuple[Label, ...]:
        paths, see_through = listing = list(self._data("labelPaths").value), list(self._data("seeThrough").value)
        if listing != self._listing:
            if not paths:
                raise SceneError(NOTHING_DRAWN)
            if not self.labels:
                require_matches(settings, paths, node_paths(self._root))
            self.labels = make_labels(paths, set(see_through), settings, style.classes)
            self._listing = listing
        return self.labels

    def write(self, image: RGBImage) -> None:
        write_array(self._data("color"), image)
