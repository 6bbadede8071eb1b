"""From what SOFA drew to the finished frame. It knows nothing of SOFA or of the host."""

import warnings
from collections.abc import Sequence

import surreal_native as sn
from sofa_plugin.frame import Capture, Frame
from sofa_plugin.labels import Label, listed
from sofa_plugin.settings import Settings


class Pipeline:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.style = settings.style if isinstance(settings.style, sn.Style) else sn.Style.load(settings.style)
        self.stylizer = sn.Stylizer(
            self.style,
            {},
            settings.alpha,
            settings.depth,
            settings.weights,
            settings.smoothing,
            backend=settings.backend,
        )
        self._labels: Sequence[Label] | None = None
        self._reported: set[str] = set()

    def __call__(self, capture: Capture, labels: Sequence[Label]) -> Frame:
        if labels != self._labels:
            self._set_labels(labels)
        stylized = self.stylizer(capture.raw, capture.labels)
        visibility = sn.visibility(stylized, backend=self.settings.backend)
        return Frame(**vars(capture), stylized=stylized, visibility=visibility)

    def reset(self) -> None:
        self.stylizer.reset()

    def _set_labels(self, labels: Sequence[Label]) -> None:
        visible = [label for label in labels if not label.see_through]
        styled = [label for label in visible if label.class_name in self.style.classes]
        lacking = [label for label in visible if label.class_name not in self.style.classes]
        self.stylizer.classes = {label.id: label.class_name for label in styled} if styled else None
        self._labels = labels

        new = [f"{label.name} ({label.class_name})" for label in lacking if label.name not in self._reported]
        self._reported.update(label.name for label in lacking)
        if new and self.style.classes:
            outcome = (
                f"the style has no class for {', '.join(new)}, so that keeps its rendered look"
                if styled
                else f"the style has no class for {listed(new)}, so its whole-picture statistics are used"
            )
            advice = f"set classes to choose from {', '.join(self.style.classes)}"
            warnings.warn(f"{outcome}; {advice}", sn.SurrealWarning, stacklevel=1)
