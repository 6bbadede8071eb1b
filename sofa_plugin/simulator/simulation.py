"""A scene that runs without a display, frame by frame."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.config.settings import Settings
from sofa_plugin.errors import SceneError
from sofa_plugin.frames.frame import Frame
from sofa_plugin.frames.labels import Label, is_within, listed
from sofa_plugin.procedures.procedure import Procedure
from sofa_plugin.recording.manifest import Run
from sofa_plugin.simulator import host as embedded
from sofa_plugin.simulator import hosts
from sofa_plugin.simulator.attachment import attach
from sofa_plugin.simulator.capture import MAX_LAYERS
from sofa_plugin.simulator.hosts import Node
from sofa_plugin.simulator.messages import Watch, raise_errors
from sofa_plugin.simulator.sources import Folder, SceneSpec, Source
from sofa_plugin.simulator.viewpoint import CameraSpec, Viewpoint
from surreal_native import InputError
from surreal_native.backend.arrays import as_number, as_size, as_whole_number


class Simulation:
    """Loads a scene into real SOFA, and steps, draws and stylizes it. Use it in a `with` block.

    Args:
        scene: a bundled scene's name, a .scn or .py file, or a `createScene(root)` function.
        size: the frames' width and height.
        seed: for grain and noise, and passed to `createScene` if that takes a `seed`.
        fps: frames a simulated second. Each shows the nearest state that the scene's own steps reach.
        dt: the time step, instead of the scene's own.
        stereo: the baseline, in scene units, of a stereo microscope with one view on each side of the camera.
        flow: gives each frame but the first its `motion`: the true optical flow from the one before.
        camera: the name of one of the scene's, a .view file, or (x, y, z, x, y, z[, degrees]): from where, to where.
        data: folders in which SOFA looks for meshes, textures and shaders, after the scene's own.
        arguments: more keyword arguments for `createScene`.
        samples: multisampling of the colour; labels and depth have none.
        host: "embedded" or "sofapython3": whose nodes `createScene` gets. "auto" follows its imports.
        settings: any of the `Settings`, on top of those that the scene gives to `attach`.
    """

    name: str
    size: tuple[int, int]
    seed: int
    fps: float
    stereo: float | None
    arguments: dict[str, Any]
    _scene: Any
    _own_root: Node = None
    _count: int
    number: int
    first_dt: float

    def __init__(
        self,
        scene: SceneSpec = "cataract",
        size: tuple[int, int] = (1280, 720),
        seed: int = 0,
        *,
        fps: float = 30,
        dt: float | None = None,
        stereo: float | None = None,
        flow: bool = False,
        camera: CameraSpec = None,
        data: Folder | Sequence[Folder] = (),
        arguments: Mapping[str, Any] | None = None,
        samples: int = 0,
        host: str = "auto",
        **settings: Any,
    ) -> None:
        self.size, self.seed = as_size(size), as_whole_number("seed", seed, 0)
        self.stereo = None if stereo is None else as_number("the stereo baseline", stereo, 1e-12, 1e12)
        self.fps = as_number("fps", fps, 0.01, 1000)
        self.arguments, self.flow = dict(arguments or {}), bool(flow)
        if host not in ("auto", "embedded", "sofapython3"):
            raise InputError(f"host is auto, embedded or sofapython3, not {host!r}")
        source = Source.find(scene)
        self.name = source.name
        self._count = 0  # of frames since the start or the last reset
        self.number = 0  # of the frame that the scene is at
        self._lag = 0.0  # by how many seconds the scene's time is short of that frame's
        self._watch = Watch(self.name)
        self._scene = embedded.host().Scene(
            *self.size, source.search_paths(data), as_whole_number("samples", samples, 0, 32)
        )
        try:
            self._start(source, host, camera, dt, settings)
        except BaseException:
            self.close()
            raise

    def _start(
        self, source: Source, host: str, camera: CameraSpec, dt: float | None, settings: Mapping[str, Any]
    ) -> None:
        self._own_root = source.load(self._scene, self.seed, self.arguments, host)
        self.seeded = source.seeded
        raise_errors(self.name, self._scene.take_messages())
        inert = {"lookahead": True} if source.is_xml else {}
        self.attachment = attach(self.root, **{"seed": self.seed, "overlay": False, **inert, **settings})
        self.attachment.log_errors = False  # they are raised
        viewpoint = Viewpoint(self._scene, camera, source.path)
        if dt is not None:
            self.dt = dt
        self._require_time_step()
        self.first_dt = self.dt  # that of the first step since the start or the last reset
        self._scene.init()
        raise_errors(self.name, self._scene.take_messages())
        viewpoint.use()
        self.camera = viewpoint.camera
        self.resize(self.size)

    @property
    def root(self) -> Node:
        """The scene graph, to read or change between frames."""
        embedded_root = self._scene.root()  # which raises once the scene is closed
        return embedded_root if self._own_root is None else self._own_root

    @property
    def dt(self) -> float:
        """The scene's time step. It can be set."""
        return float(self.root.findData("dt").value)

    @dt.setter
    def dt(self, dt: float) -> None:
        self.root.findData("dt").value = as_number("dt", dt, 1e-9, 1e6)

    @property
    def settings(self) -> Settings:
        return self.attachment.settings

    @property
    def procedure(self) -> Procedure:
        """The scene's operation: to move its instruments, and for its score."""
        if self.attachment.procedure is None:
            raise SceneError(f"{self.name} has no procedure: no phases, instruments to hold or score")
        return self.attachment.procedure

    @property
    def labels(self) -> tuple[Label, ...]:
        """What the ids in the frames so far stand for."""
        if not self.attachment.labels:
            self._glance()
        return self.attachment.labels

    @property
    def layers(self) -> tuple[str, ...]:
        """Paths of transparent models, for each of which the frames' `layers` say where it is. It can be set."""
        return self.attachment.capture.layers

    @layers.setter
    def layers(self, paths: Sequence[str]) -> None:
        paths, clear = [paths] if isinstance(paths, str) else paths, [x.name for x in self.labels if x.see_through]
        for path in paths:
            if not any(is_within(name, path) for name in clear):
                raise InputError(f"{path!r} is the path of no transparent model; there are: {listed(clear) or 'none'}")
        if len(paths) > MAX_LAYERS:
            raise InputError(f"at most {MAX_LAYERS} transparent models can have masks, not {len(paths)}")
        self.attachment.capture.layers = paths

    @property
    def length(self) -> int:
        """The frames of the whole operation; 180 in a scene without a script."""
        procedure = self.attachment.procedure
        return math.ceil(procedure.duration * self.fps - 1e-6) + 1 if procedure and procedure.duration else 180

    def frames(self, count: int | None = None) -> Iterator[Frame]:
        """The next `count` frames, or frames without end. The very first shows the scene before any step."""
        for _ in itertools.count() if count is None else range(count):
            self._advance()
            yield self.draw()

    def frames_ahead(self, count: int) -> Iterator[Frame]:
        """The same frames, but with `lookahead` each is stylized while the next is simulated and drawn.

        The scene is then a frame ahead of the loop, which must not change it, and the viewport stays raw.
        """
        ahead = self.attachment.look_ahead()
        if ahead is None:
            yield from self.frames(count)
            return
        with closing(ahead):
            for left in reversed(range(count)):
                try:
                    with self.attachment.deferring_to(ahead):
                        self._advance()
                        self._render()
                except Exception:
                    yield from ahead.take()  # which is whole
                    raise
                yield from map(self._report, ahead.take(but=min(left, 1)))

    def step(self) -> None:
        """Simulates up to the state that is nearest to the next frame's time, without drawing."""
        if not self.number:
            self.first_dt = self.dt
        with hosts.raising():
            self._lag = self._scene.advance(self._lag + 1 / self.fps)
        self.number += 1
        self._require_time_step()
        if body := self._scene.diverged():
            raise SceneError(f"{self.name}: {body} has diverged at {self.root.getTime():.3f} s: try a smaller dt")

    def draw(self) -> Frame:
        """A frame of the scene as it is now."""
        self._render()
        return self._report(cast(Frame, self.attachment.frame))

    def send(self, event: str) -> None:
        """Sends the scene "key K" as a key press, and any other name as a ScriptEvent."""
        with hosts.raising():
            self._scene.send(event)

    def resize(self, size: tuple[int, int]) -> None:
        size = as_size(size)
        self._scene.resize(*size)
        self.size = size
        self.attachment.run = Run(self.name, self.arguments, size, self.fps, self.dt, self.stereo)

    def reset(self) -> None:
        """Takes the scene back to its start."""
        with hosts.raising():
            self._scene.reset()
        self._count, self.number, self._lag = 0, 0, 0.0

    def read_viewport(self) -> NDArray[np.uint8]:
        """What OpenGL's framebuffer holds after the last draw: what a window would show."""
        return self._scene.read_pixels()

    def close(self) -> None:
        self._own_root = None
        with hosts.raising():
            self._scene.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _require_time_step(self) -> None:
        if not 0 < self.dt < math.inf:
            raise SceneError(f"{self.name}: the root's dt must be above 0")

    def _advance(self) -> None:
        if self._count:
            self.step()
        self._count += 1

    def _render(self) -> None:
        if self.stereo is None:
            return self._draw_view(tracking=self.flow)
        if self.attachment.pipeline.focus is None:
            self._glance()
        focus = self.attachment.pipeline.focus
        if focus is None:
            raise SceneError(f"{self.name}: nothing is in view to focus on: give the focus, or another camera")
        self.attachment.expect_pair()
        self._draw_view(self.stereo / 2, focus)
        self._draw_view(-self.stereo / 2, focus, self.flow)

    def _draw_view(self, shift: float = 0, focus: float = 1, tracking: bool = False) -> None:
        self.attachment.capture.track(tracking)
        before = self.attachment.captures
        with hosts.raising():
            self._scene.draw(shift, focus)
        if self.attachment.error:
            raise self.attachment.error
        if self.attachment.captures == before:
            raise SceneError(f"{self.name}: the capture component is switched off, or its visual loop skips it")

    def _glance(self) -> None:
        """A frame that only finds the labels and the focus, and leaves no trace in the next one."""
        self.attachment.glancing = True
        try:
            self._draw_view()
        finally:
            self.attachment.glancing = False
        self.attachment.pipeline.reset()

    def _report(self, frame: Frame) -> Frame:
        if frame.right and frame.camera.orthographic:
            raise SceneError(f"{self.name}: an orthographic camera has no stereo: choose another camera")
        self._watch.check(frame, self._scene.take_messages())
        return frame
