"""A scene that runs without a display, frame by frame."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, Self

from sofa_plugin.config import RunOptions, Settings, stacked
from sofa_plugin.config.run import size_for
from sofa_plugin.config.settings import style_of
from sofa_plugin.errors import SceneError
from sofa_plugin.frames import Frame, Label
from sofa_plugin.frames.labels import is_within, listed
from sofa_plugin.procedures.procedure import Procedure
from sofa_plugin.recording.source import Run
from sofa_plugin.simulator.attachment import attach
from sofa_plugin.simulator.capture import MAX_LAYERS
from sofa_plugin.simulator.data_paths import is_data_path, set_data
from sofa_plugin.simulator.host import host
from sofa_plugin.simulator.hosts import Node, raising
from sofa_plugin.simulator.messages import raise_errors
from sofa_plugin.simulator.poses import PoseTracker
from sofa_plugin.simulator.renderer import Renderer
from sofa_plugin.simulator.rig import Rig
from sofa_plugin.simulator.sources import SceneSpec, Source
from surreal_native import InputError, RGBImage
from surreal_native.style.model import as_style


class Simulation:
    """Loads a scene into SOFA, and steps, draws and stylizes it, with no display. Use it in a `with` block.

    Args:
        scene: a bundled scene's name, a .scn or .py file, or a `createScene(root)` function.
        size: the frames' width and height, in pixels. By default it is 1280×720, or as wide as a matched style says.
        seed: for grain and noise, and passed to `createScene` if that takes a `seed`.
        flow: gives each frame but the first its `motion`: the true optical flow from the one before.
        poses: gives each frame its `poses`.
        **options: the options of the run (`fps`, `dt`, `stereo`, `camera`, `data`, `arguments`, `samples`, `host`),
            and any of the `Settings`, which go on top of those that the scene gives to `attach`. A `style` is
            also passed to `createScene`, as a `Style`, if that takes a `clinic`.

    Attributes:
        attachment: what `attach` returned for the scene.

    Example:
        >>> import sofa_plugin
        >>> with sofa_plugin.Simulation("organ", (64, 48), fps=10, alpha=0.5) as simulation:
        ...     [round(frame.time, 2) for frame in simulation.frames(3)]
        [0.0, 0.1, 0.2]
    """

    def __init__(
        self,
        scene: SceneSpec = "cataract",
        size: tuple[int, int] | str = RunOptions.options()["size"].default,
        seed: int = 0,
        *,
        flow: bool = False,
        poses: bool = False,
        **options: Any,
    ) -> None:
        options["size"] = size
        run = RunOptions(**{name: options.pop(name) for name in RunOptions.names() if name in options})
        source = Source.find(scene)
        self.name, self.arguments = source.name, dict(run.arguments)
        self.size, self.seed = run.size, Settings.options()["seed"].checked(seed)
        if "style" in options:
            options["style"] = style_of(options["style"], self.seed)
            self.size = size_for(self.size, options["style"])
            if (clinic := as_style(options["style"]).clinic) and clinic.laparoscope:
                options = stacked({"scope": {}, "clinic_camera": "all"}, options)
        self.fps, self.flow = float(run.fps), bool(flow)
        self.stereo = None if run.stereo is None else float(run.stereo)
        self.number = 0  # of the frame that the scene is at
        self._count = 0  # of frames since the start or the last reset
        self._lag = 0.0  # by how many seconds the scene's time is short of that frame's
        self._own_root: Node = None
        self._scene = host().Scene(*self.size, source.search_paths(run.data), run.samples)
        try:
            self._start(source, run, options)
            if poses:
                self.attachment.maker.poses_of = PoseTracker(self._scene)
        except BaseException:
            self.close()
            raise

    def _start(self, source: Source, run: RunOptions, settings: dict[str, Any]) -> None:
        self._own_root = source.load(self._scene, self.seed, self.arguments, run.host, settings.get("style"))
        self.seeded = source.seeded
        raise_errors(self.name, self._scene.take_messages())
        inert = {"lookahead": True} if source.is_xml else {}
        self.attachment = attach(self.root, **{"seed": self.seed, "overlay": False, **inert, **settings})
        self.attachment.log.logging = False  # errors are raised
        if self.settings.match_stereo and self.stereo is None:
            raise InputError("match_stereo needs two views: also give --stereo BASELINE")
        self.attachment.maker.look.rectified = self.stereo is not None
        set_data(self._scene.root(), {name: x for name, x in self.arguments.items() if is_data_path(name)})
        self._rig = Rig(self._scene, run.camera, source.path, self.seed)
        self._renderer = Renderer(self.name, self._scene, self.attachment, self._rig, self.stereo, self.flow)
        if run.dt is not None:
            self.dt = run.dt
        self._require_time_step()
        self.first_dt = self.dt  # that of the first step since the start or the last reset
        self._scene.init()
        raise_errors(self.name, self._scene.take_messages())
        self._rig.start()
        self.attachment.move_camera = self._rig.change
        self.resize(self.size)

    @property
    def camera(self) -> Any:
        """The SOFA camera that gives the view, or from whose view a movement or a scope starts."""
        return self._rig.still.camera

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
        self.root.findData("dt").value = float(RunOptions.options()["dt"].checked(dt))

    @property
    def settings(self) -> Settings:
        """Those that the next frame is made with. `attachment.change` changes them."""
        return self.attachment.settings

    @property
    def run(self) -> Run:
        return self.attachment.run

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
            self._renderer.probe()
        return self.attachment.labels

    @property
    def layers(self) -> tuple[str, ...]:
        """Paths of transparent models, for each of which the frames' `layers` say where it is. It can be set."""
        return self.attachment.maker.capture.layers

    @layers.setter
    def layers(self, paths: Sequence[str]) -> None:
        paths = [paths] if isinstance(paths, str) else paths
        clear = [label.name for label in self.labels if label.see_through]
        for path in paths:
            if not any(is_within(name, path) for name in clear):
                raise InputError(f"{path!r} is the path of no transparent model; there are: {listed(clear) or 'none'}")
        if len(paths) > MAX_LAYERS:
            raise InputError(f"at most {MAX_LAYERS} transparent models can have masks, got {len(paths)}")
        self.attachment.maker.capture.set_layers(paths)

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
        return self._renderer.draw_ahead(count, self._advance) if self._renderer.may_look_ahead else self.frames(count)

    def step(self) -> None:
        """Simulates up to the state that is nearest to the next frame's time, without drawing."""
        if not self.number:
            self.first_dt = self.dt
        with raising():
            self._lag = self._scene.advance(self._lag + 1 / self.fps)
        self.number += 1
        self._require_time_step()
        if body := self._scene.diverged():
            raise SceneError(f"{self.name}: {body} has diverged at {self.root.getTime():.3f} s: try a smaller dt")

    def draw(self) -> Frame:
        """A frame of the scene as it is now."""
        return self._renderer.draw()

    def send(self, event: str) -> None:
        """Sends the scene "key K" as a key press, and any other name as a ScriptEvent."""
        with raising():
            self._scene.send(event)

    def resize(self, size: tuple[int, int]) -> None:
        """Draws the next frames at this width and height."""
        size = RunOptions(size=size).size
        self._scene.resize(*size)
        self.size = size
        self.attachment.planned = Run(self.name, self.arguments, size, self.fps, self.stereo)

    def reset(self) -> None:
        """Takes the scene back to its start."""
        with raising():
            self._scene.reset()
        self._count = self.number = 0
        self._lag = 0.0

    def read_viewport(self) -> RGBImage:
        """What OpenGL's framebuffer holds after the last draw: what a window would show."""
        return self._scene.read_pixels()

    def close(self) -> None:
        """Ends the scene, as the end of a `with` block does."""
        self._own_root = None
        with raising():
            self._scene.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _require_time_step(self) -> None:
        if not 0 < self.dt < math.inf:
            raise SceneError(f"{self.name}: the root's dt must be above 0, got {self.dt}")

    def _advance(self) -> None:
        if self._count:
            self.step()
        self._count += 1
