"""Joins the capture component to the pipeline: each frame is read, finished and written back within SOFA's draw."""

from typing import Any

from sofa_plugin.camera import Camera
from sofa_plugin.errors import SceneError
from sofa_plugin.frame import Capture, Frame
from sofa_plugin.labels import Label, make_labels, require_matches
from sofa_plugin.pipeline import Pipeline
from sofa_plugin.settings import Settings
from sofa_plugin.simulator.host import Node, handler_of, listen

CONTROLLER = "SurrealController"

NOTHING_DRAWN = (
    'the scene draws nothing: give each body <Node name="Visual"><OglModel name="model"/><IdentityMapping/></Node>, '
    'or add <VisualStyle displayFlags="showForceFields"/> to the root'
)


def attach(root: Node, **settings: Any) -> "Attachment":
    """Stylizes everything that the scene draws. Call it once in `createScene`, with any of the `Settings`.

    A second call, like the settings given to `Simulation`, changes those of the first.
    """
    root = root.getRoot()
    controller = root.getObject(CONTROLLER)
    if controller is None:
        return Attachment(root, Settings().updated(**settings))
    attachment: Attachment = handler_of(controller)
    attachment.configure(attachment.settings.updated(**settings))
    return attachment


def node_paths(node: Node) -> list[str]:
    return [path for child in node.children for path in (child.getPathName(), *node_paths(child))]


class Attachment:
    """SurReal in one scene. `frame` is the last frame drawn, and `labels` says what its ids stand for."""

    def __init__(self, root: Node, settings: Settings) -> None:
        self.frame: Frame | None = None
        self.labels: tuple[Label, ...] = ()
        self._root = root
        self._views: list[Capture] = []
        self._expected = 1
        self.pipeline = Pipeline(settings)
        controller = listen(root, CONTROLLER, self)
        self._capture = root.addObject("SurrealCapture", name="SurrealCapture", target=controller.getLinkPath())
        self.configure(settings)

    @property
    def settings(self) -> Settings:
        return self.pipeline.settings

    def configure(self, settings: Settings) -> None:
        """Takes other settings from the next frame on."""
        if self.labels:  # a mistake is refused now, and changes nothing
            nodes = node_paths(self._root)
            require_matches(settings, [*(label.name for label in self.labels), *nodes], nodes)
        if settings is not self.settings:
            self.pipeline = Pipeline(settings)
        self._capture.findData("groups").value = list(settings.groups)
        self._capture.findData("opaque").value = list(settings.opaque)
        self._listing: tuple[list[str], list[str]] | None = None

    def __call__(self, event: str) -> bool:
        """Handles one of SOFA's events. True has the capture component write the frame back."""
        if event == "reset":
            self.pipeline.reset()
        if event != "frame":
            return False
        self._update_labels()
        self._views.append(self._read_capture())
        if len(self._views) < self._expected:
            return False
        views, self._views, self._expected = self._views, [], 1
        self.frame = self.pipeline(views[-1], self.labels, *views[:-1])
        self._capture.findData("color").value = self.frame.shown.ravel()
        return True

    def expect_pair(self) -> None:
        """The next two draws are the right view of a stereo pair and then the left one, which is shown."""
        self._views, self._expected = [], 2

    def _read(self, name: str) -> Any:
        return self._capture.findData(name).value

    def _read_capture(self) -> Capture:
        height, width = map(int, self._read("shape"))
        return Capture(
            time=self._root.getTime(),
            raw=self._read("color").reshape(height, width, 3),
            labels=self._read("labels").reshape(height, width),
            depth=self._read("depth").reshape(height, width),
            camera=Camera.from_opengl(width, height, self._read("projection"), self._read("modelView")),
        )

    def _update_labels(self) -> None:
        paths, see_through = listing = self._read("labelPaths"), self._read("seeThrough")
        if listing == self._listing:
            return
        if self._listing is None:
            if not paths:
                raise SceneError(NOTHING_DRAWN)
            require_matches(self.settings, paths, node_paths(self._root))
        self.labels = make_labels(paths, set(see_through), self.settings.classes, self.pipeline.style.classes)
        self._listing = listing
