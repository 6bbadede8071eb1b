"""From what SOFA drew to the finished frame. It knows nothing of SOFA or of the host."""

import warnings
from collections.abc import Sequence

import numpy as np

import surreal_native as sn
from sofa_plugin.frame import Capture, Frame
from sofa_plugin.labels import Label, listed
from sofa_plugin.settings import Settings
from surreal_native.arrays import Frame as Picture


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
        self.restorer = sn.Restorer(settings.smoothing, backend=settings.backend) if settings.restore else None
        self.focus = settings.focus
        self._labels: Sequence[Label] = ()
        self._reported: set[str] = set()
        self._pictures = 0  # since the last reset; each gets its own grain and noise

    def __call__(self, capture: Capture, labels: Sequence[Label], right: Capture | None = None) -> Frame:
        """stylize → camera → degrade → restore → assess, for one view or for both of a stereo pair."""
        if labels != self._labels:
            self._set_labels(labels)
        if right is None:
            picture = self._photograph(capture, self.stylizer(capture.raw, capture.labels))
            return self._assess(capture, picture, self.restorer(picture) if self.restorer else None)
        stylized = self.stylizer.pair(capture.raw, capture.labels, right.raw, right.labels)
        pictures = self._photograph(capture, stylized[0]), self._photograph(right, stylized[1])
        restored = self.restorer.pair(*pictures) if self.restorer else (None, None)
        return self._assess(capture, pictures[0], restored[0], self._assess(right, pictures[1], restored[1]))

    def reset(self) -> None:
        self.stylizer.reset()
        self._pictures = 0
        if self.restorer:
            self.restorer.reset()

    def _photograph(self, view: Capture, picture: Picture) -> Picture:
        settings, backend = self.settings, self.settings.backend
        if self.focus is None and view.labels.any():
            self.focus = float(np.median(view.depth[view.labels > 0]))
        self._pictures += 1
        seed = (int(settings.seed) << 32) + self._pictures
        if settings.photorealism:
            picture = sn.photorealistic(view.raw, picture, backend=backend)
        if settings.optics:
            classes = {label.id: label.class_name for label in self._labels}
            picture = settings.optics(
                picture,
                depth=view.depth,
                focus=self.focus or 1,
                label_map=view.labels,
                classes=classes,
                seed=seed,
                backend=backend,
            )
        return settings.degrade(picture, seed=seed, backend=backend) if settings.degrade else picture

    def _assess(self, view: Capture, picture: Picture, restored: Picture | None, right: Frame | None = None) -> Frame:
        before = sn.visibility(picture, backend=self.settings.backend)
        after = None if restored is None else sn.visibility(restored, backend=self.settings.backend)
        return Frame(
            **vars(view), stylized=picture, visibility=before, restored=restored, restored_visibility=after, right=right
        )

    def _set_labels(self, labels: Sequence[Label]) -> None:
        known = sorted({*self.style.classes, *(label.class_name for label in labels)})
        for name in self.settings.optics.gain if self.settings.optics else ():
            if name not in known:
                raise sn.InputError(f"the gain names the class {name!r}; there are {', '.join(known)}")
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
