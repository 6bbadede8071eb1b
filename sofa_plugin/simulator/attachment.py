"""SurReal in one scene: it takes SOFA's events, and passes each drawn frame on."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sofa_plugin.config import Settings
from sofa_plugin.config.run import CameraSpec
from sofa_plugin.errors import SceneError
from sofa_plugin.frames import Frame, Label
from sofa_plugin.pipeline.pipeline import Pipeline
from sofa_plugin.procedures.procedure import Procedure
from sofa_plugin.recording.source import Run
from sofa_plugin.simulator.capture import CaptureComponent
from sofa_plugin.simulator.controller_data import ControllerData
from sofa_plugin.simulator.error_log import ErrorLog
from sofa_plugin.simulator.frame_maker import FrameMaker
from sofa_plugin.simulator.hosts import Node, handler_of, listen
from sofa_plugin.simulator.sinks import Sinks
from surreal_native import InputError, RGBImage, Style, SurrealError

CONTROLLER = "SurrealController"
PATIENCE = 100  # steps without a draw
NEVER_DRAWN = "SOFA does not draw, as in batch mode, so nothing is stylized or recorded: use surreal record"


def attach(root: Node, **settings: Any) -> "Attachment":
    """Stylizes everything that a scene draws. Call it once in `createScene`.

    Args:
        root: the scene's root node.
        **settings: any of the `Settings`. Those of a second call, or of `Simulation`, go on top of the first's.

    Returns:
        The scene's one attachment.

    Example:
        >>> import sofa_plugin
        >>> def createScene(root):
        ...     root.addObject("OglModel", position=[[0, 0, 0], [1, 0, 0], [0, 1, 0]], triangles=[[0, 1, 2]])
        ...     sofa_plugin.attach(root, classes={"/*": "iris"}, alpha=0.5)
        >>> with sofa_plugin.Simulation(createScene, (64, 48)) as simulation:
        ...     simulation.settings.alpha
        0.5
    """
    root = root.getRoot()
    controller = root.getObject(CONTROLLER)
    if controller is None:
        return Attachment(root, Settings().updated(**settings))
    attachment: Attachment = handler_of(controller)
    attachment.change(**settings)
    return attachment


class Attachment:
    """What `attach` returns: the handle by which a script changes the settings and gets the frames.

    Attributes:
        controller: the SurrealController in the scene, whose Data are the settings and the visibility.
        procedure: the training task, in a scene that sets one.

    Example:
        >>> import sofa_plugin
        >>> with sofa_plugin.Simulation("organ", (64, 48)) as simulation:
        ...     simulation.attachment.subscribe(lambda frame: print(frame.settings.view))
        ...     simulation.attachment.change(view="split")
        ...     frame = simulation.draw()
        split
    """

    def __init__(self, root: Node, settings: Settings) -> None:
        pipeline = Pipeline(settings)  # first, so that settings which it refuses leave the scene as it was
        self.procedure: Procedure | None = None
        self.controller = listen(root, CONTROLLER, self)
        self._data = ControllerData(self.controller, settings)
        self.maker = FrameMaker(pipeline, CaptureComponent(root, self.controller))
        self.sinks = Sinks(self, self._data, lambda: self.change(record=False))
        self.log = ErrorLog(self.controller)
        self.planned: Run | None = None  # by a Simulation. Other hosts draw after each step
        self.move_camera: Callable[[CameraSpec], None] | None = None
        self._root, self._steps = root, 0

    @property
    def settings(self) -> Settings:
        """Those that the next frame is made with."""
        return self.maker.pipeline.settings

    @property
    def style(self) -> Style:
        """The one that the settings name."""
        return self.maker.pipeline.style

    @property
    def labels(self) -> tuple[Label, ...]:
        """What the ids in the frames so far stand for."""
        return self.maker.capture.labels

    @property
    def frame(self) -> Frame | None:
        """The last finished frame."""
        self.maker.settle()
        return self.sinks.last

    @property
    def error(self) -> Exception | None:
        """What went wrong in the last draw, which then showed the raw image; None if all went well."""
        return self.log.error

    @property
    def run(self) -> Run:
        dt = self._root.findData("dt").value
        run = self.planned or Run(self._root.getName(), {}, self.maker.capture.size, min(1 / dt, 1000))
        return replace(run, dt=dt, backend=self.maker.pipeline.stylizer.backend, scored=bool(self.procedure))

    def change(self, **settings: Any) -> None:
        """Changes any of the `Settings`, from the next frame on. A mistake is refused now, and changes nothing.

        Under a `Simulation` it also takes `camera`, as that does. None ends a camera's movement.
        """
        camera = {"camera": settings.pop("camera")} if "camera" in settings else {}
        if camera and not self.move_camera:
            raise InputError("only a running Simulation can change the camera: give it as Simulation(camera=...)")
        before = self.settings
        self.maker.configure(before.updated(**settings))
        try:
            if camera and self.move_camera:
                self.move_camera(camera["camera"])
        except InputError:
            self.maker.configure(before)
            raise
        self._data.show(self.settings, settings)

    def use(self, settings: Settings) -> None:
        """As `change`, but these take the place of all that were set so far."""
        self.maker.configure(settings)
        self._data.show(settings, ())

    def subscribe(self, callback: Callable[[Frame], object]) -> None:
        """Calls `callback(frame)` with each finished frame, also those drawn while the scene is paused."""
        self.sinks.subscribers.append(callback)

    def deliver(self, frame: Frame) -> Frame:
        hint = self.procedure.hint if self.procedure else None
        self.sinks.viewport.guides = getattr(self.procedure, "shown_guides", ())
        return self.sinks.deliver(frame, hint, self.maker.pipeline.stylizer.shrink)

    def __call__(self, event: str) -> bool:
        """Handles one of SOFA's events. True has the capture component write the image back."""
        match event.split(" ", 1):
            case ["frame"]:
                return self._on_frame()
            case ["meshes"]:
                self.maker.look.take_meshes()
            case ["failed", reason]:
                self.log.fail(SceneError(reason))
            case ["reset"]:
                self.maker.forget()
            case ["key", key]:
                self.change(**self.sinks.viewport.press(key.upper(), self.settings, self.style))
            case ["step"]:
                self._steps += 1
            case ["close"]:
                self._on_close()
        never_drawn = self._steps and not (self.maker.capture.count or self.planned)
        if never_drawn and (event == "close" or self._steps == PATIENCE):
            self.log.once(NEVER_DRAWN, error=False)
        return False

    def _on_frame(self) -> bool:
        capture = self.maker.capture.read()
        self.log.error = None
        for error in self._data.apply_edits(self.change):
            self.log.fail(error)
        frame: Frame | None = None
        image: RGBImage | None = None
        try:
            frame = self.maker.add(capture, self.procedure)
            image = self.deliver(frame).shown if frame else None
        except Exception as error:
            if frame is None:
                self.sinks.recorder.stop(finished=False)  # it would lack this frame
            self.log.fail(error)
        if self.error:
            image = self.sinks.viewport.show_error(capture.raw, self.error)
        if image is not None:
            self.maker.capture.write(image)
        return image is not None

    def _on_close(self) -> None:
        try:
            self.sinks.recorder.stop()
        except (SurrealError, OSError) as error:
            self.log.once(f"{self.sinks.recorder.folder} is unfinished: {error}", error=True)
