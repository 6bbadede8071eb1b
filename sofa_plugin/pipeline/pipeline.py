"""From what SOFA drew to the finished frame. It knows nothing of SOFA or of the host."""

import time
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike

import numpy as np

import surreal_native as sn
from sofa_plugin.config.settings import Settings
from sofa_plugin.frames.frame import Capture, Frame
from sofa_plugin.frames.labels import Label, listed
from surreal_native.backend.arrays import RGBImage
from surreal_native.backend.cuda import call_on
from surreal_native.style.weighting import check_weights


def make_stylizer(settings: Settings, style: str | PathLike[str] | sn.Style) -> sn.Stylizer:
    look = {name: getattr(settings, name) for name in ("depth", "smoothing", "shrink", "backend", "encoder")}
    style = style if isinstance(style, sn.Style) else sn.Style.load(style)
    return sn.Stylizer(style, {}, alpha_for(settings, style), weights=seeded_weights(settings), **look)


def alpha_for(settings: Settings, style: sn.Style) -> sn.Alpha:
    """The style's classes may be named in any letter case."""
    if not isinstance(settings.alpha, Mapping):
        return settings.alpha
    known = {name.casefold(): name for name in style.classes}
    return {
        name if name in style.classes else known.get(str(name).casefold(), name): strength
        for name, strength in settings.alpha.items()
    }


def seeded_weights(settings: Settings) -> sn.Weights:
    weights = settings.weights
    return (
        replace(weights, seed=settings.seed)
        if isinstance(weights, sn.RandomBlend) and weights.seed is None
        else weights
    )


class Pipeline:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.focus = settings, settings.focus
        self.stylizer = make_stylizer(settings, settings.style)
        self.restorer = sn.Restorer(settings.smoothing, backend=settings.backend)
        self.stylizing_time = 0.0  # seconds, for the last frame
        self._labels: Sequence[Label] = ()
        self._reported: set[str] = set()
        self._images = 0  # since the last reset; each gets its own grain and noise

    @property
    def style(self) -> sn.Style:
        return self.stylizer.style

    def configure(self, settings: Settings) -> None:
        """Keeps what the change does not touch, and all of it if the change is refused."""
        old = self.settings
        if settings.optics and self._labels:
            settings.optics.require_classes([label.class_name for label in self._labels])
        if settings.style is not old.style or any(
            getattr(settings, name) != getattr(old, name) for name in ("depth", "smoothing", "backend", "encoder")
        ):
            self.stylizer = make_stylizer(settings, self.style if settings.style is old.style else settings.style)
            self.restorer = sn.Restorer(settings.smoothing, backend=settings.backend)
            self._labels = ()
        check_weights(self.style, seeded_weights(settings))
        self.stylizer.alpha = alpha_for(settings, self.style)
        self.stylizer.weights = seeded_weights(settings)
        self.stylizer.shrink = settings.shrink
        self.settings, self.focus = settings, self.focus if settings.focus == old.focus else settings.focus

    def __call__(self, capture: Capture, labels: Sequence[Label], right: Capture | None = None) -> Frame:
        """stylize → camera → degrade → restore → assess, for one view or for both of a stereo pair."""
        return call_on(self.stylizer.device, partial(self._finish, capture, labels, right))  # whichever the thread

    def _finish(self, capture: Capture, labels: Sequence[Label], right: Capture | None) -> Frame:
        if labels != self._labels:
            self._set_labels(labels)
        restoring = self.settings.restore or self.settings.view == "restored"
        if not restoring:
            self.restorer.reset()
        own = self._layers(capture)
        if right is None:
            start = time.perf_counter()
            image = self.stylizer(own.raw, own.labels, time=capture.time)
            self.stylizing_time = time.perf_counter() - start
            image = self._photograph(own, image)
            return self._assess(capture, image, self.restorer(image) if restoring else None)
        other = self._layers(right)
        stylized = self.stylizer.pair(own.raw, own.labels, other.raw, other.labels, time=capture.time)
        images = self._photograph(own, stylized[0]), self._photograph(other, stylized[1])
        restored = self.restorer.pair(*images) if restoring else (None, None)
        return self._assess(capture, images[0], restored[0], self._assess(right, images[1], restored[1]))

    def reset(self) -> None:
        self.stylizer.reset()
        self._images = 0
        self.restorer.reset()

    def _layers(self, view: Capture) -> Capture:
        """With a GPU, what several stages read goes there once; the image then stays there until it is assessed."""
        if self.focus is None and view.labels.any():
            self.focus = float(np.median(view.depth[view.labels > 0]))
        if self.stylizer.backend != "cuda":
            return view
        return replace(view, raw=sn.to_device(view.raw), labels=sn.to_device(view.labels))

    def _photograph(self, view: Capture, image: RGBImage) -> RGBImage:
        settings, backend = self.settings, self.settings.backend
        self._images += 1
        seed = (int(settings.seed) << 32) + self._images
        if settings.photorealism:
            image = sn.photorealistic(view.raw, image, backend=backend)
        if settings.optics:
            classes = {label.id: label.class_name for label in self._labels}
            image = settings.optics(
                image,
                depth=view.depth,
                focus=self.focus or 1,
                label_map=view.labels,
                classes=classes,
                seed=seed,
                backend=backend,
            )
        return settings.degrade(image, seed=seed, backend=backend) if settings.degrade else image

    def _assess(self, view: Capture, image: RGBImage, restored: RGBImage | None, right: Frame | None = None) -> Frame:
        before = sn.visibility(image, backend=self.settings.backend)
        after = None if restored is None else sn.visibility(restored, backend=self.settings.backend)
        image, restored = np.asarray(image), None if restored is None else np.asarray(restored)
        return Frame(
            **vars(view),
            stylized=image,
            visibility=before,
            restored=restored,
            restored_visibility=after,
            right=right,
            settings=self.settings,
            style=self.style,
            legend=self._labels,
        )

    def _set_labels(self, labels: Sequence[Label]) -> None:
        if self.settings.optics:
            self.settings.optics.require_classes([label.class_name for label in labels])
        visible = [label for label in labels if not label.see_through]
        styled = [label for label in visible if label.class_name in self.style.statistics]
        lacking = [label for label in visible if label.class_name not in self.style.statistics]
        classes = {label.id: label.class_name for label in styled} if styled else None
        if classes != self.stylizer.classes:
            self.stylizer.classes = classes
        self._labels = labels

        new = [
            x.name + f" ({x.class_name})" * (x.class_name != x.name) for x in lacking if x.name not in self._reported
        ]
        self._reported.update(label.name for label in lacking)
        if new and self.style.classes:
            outcome = (
                f"the style has no class for {', '.join(new)}, so that keeps its rendered look"
                if styled
                else f"the style has no class for {listed(new)}, so its whole-image statistics are used"
            )
            advice = f"set classes to choose from {', '.join(self.style.classes)}"
            warnings.warn(f"{outcome}; {advice}", sn.SurrealWarning, stacklevel=1)
