"""The first stage: each label takes the style of its class."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

import surreal_native as sn
from sofa_plugin.config import Settings
from sofa_plugin.frames import Frame, Label
from sofa_plugin.frames.labels import listed
from sofa_plugin.pipeline.built_in import BuiltInStage
from surreal_native.backend.classes import WHOLE
from surreal_native.backend.pixels import apply_curves, look_up
from surreal_native.style.model import as_style
from surreal_native.style.storage import AUTO
from surreal_native.style.weighting import check_weights

BUILT_WITH = ("depth", "smoothing", "whitening", "backend", "encoder")


class Stylize(BuiltInStage):
    """`reported` holds the labels that the user has been told the style lacks."""

    def __init__(self, settings: Settings, style: sn.Style, reported: set[str]) -> None:
        super().__init__(settings)
        options = {name: getattr(settings, name) for name in ("shrink", *BUILT_WITH)}
        self.stylizer = sn.Stylizer(style, {}, alpha_for(settings, style), weights=weights_for(settings), **options)
        self._legend: Sequence[Label] = ()
        self._reported = reported

    def takes(self, settings: Settings) -> bool:
        """Whether it can go on with these settings, and keep its memory of past frames."""
        same_style = settings.style is self.settings.style
        return same_style and not settings.differ(self.settings, *BUILT_WITH)

    def configured(self, settings: Settings) -> "Stylize":
        """This stage with these settings, or a new one."""
        if not self.takes(settings):
            style = self.stylizer.style if settings.style is self.settings.style else as_style(settings.style)
            return Stylize(settings, style, self._reported)
        weights = weights_for(settings)
        check_weights(self.stylizer.style, weights)  # so that the stylizer takes both, or refuses the first
        self.stylizer.alpha = alpha_for(settings, self.stylizer.style)
        self.stylizer.weights = weights
        self.stylizer.shrink = settings.shrink
        self.settings = settings
        return self

    def process(self, views: Sequence[Frame]) -> list[Frame]:
        if self._is_unasked(views[0].legend):
            return [replace(view, stylized=view.stylized.copy()) for view in views]
        if "tone" in self.settings.clinic_camera and (clinic := self.stylizer.style.clinic):
            views = [replace(view, stylized=self._toned(view, clinic)) for view in views]
        left, right = views[0], views[-1]
        if self._is_tone_alone():
            return [replace(view, stylized=view.stylized.copy()) for view in views]
        if left.legend != self._legend:
            self._take_classes(left.legend)
        if len(views) == 1:
            return [replace(left, stylized=self.stylizer(left.stylized, left.labels, time=left.time))]
        images = self.stylizer.pair(left.stylized, left.labels, right.stylized, right.labels, time=left.time)
        return [replace(view, stylized=image) for view, image in zip(views, images)]

    def reset(self) -> None:
        self.stylizer.reset()

    def _is_unasked(self, legend: Sequence[Label]) -> bool:
        """Whether this would be the cataract style by default, on a scene that has no eye in it."""
        if self.settings.style != AUTO:
            return False
        eye = {*self.stylizer.style.classes} - {"instrument"}
        return all(label.name.startswith("/") and label.class_name not in eye for label in legend)

    def _is_tone_alone(self) -> bool:
        """A laparoscope's style has no classes. Its tone curves give the colours, and keep materials apart."""
        clinic = self.stylizer.style.clinic
        return bool(clinic and clinic.laparoscope and "tone" in self.settings.clinic_camera)

    def _toned(self, view: Frame, clinic: sn.Clinic) -> sn.RGBImage:
        """The camera's tone comes first, as the fixed maps start from it. Each label takes it at its own strength."""
        alpha = self.stylizer.alpha
        by_name = alpha if isinstance(alpha, Mapping) else {WHOLE: alpha}
        usual = by_name.get(WHOLE, 1)
        own = {label.id: by_name.get(label.class_name, usual) for label in view.legend}
        strengths = list(dict.fromkeys([usual, *own.values()]))
        tables = np.array([clinic.tone_table(self.settings.seed, strength) for strength in strengths])
        rows = np.array([*map(strengths.index, own.values()), 0], np.uint8)
        which = look_up(view.labels, np.array(list(own), np.int64), rows) if len(strengths) > 1 else None
        return apply_curves(view.stylized, tables, which)

    def _take_classes(self, legend: Sequence[Label]) -> None:
        style = self.stylizer.style
        opaque = [label for label in legend if not label.see_through]
        classes = {label.id: label.class_name for label in opaque if label.class_name in style.statistics} or None
        if classes != self.stylizer.classes:
            self.stylizer.classes = classes
        self._legend = legend

        lacking = [x for x in opaque if x.class_name not in style.statistics and x.name not in self._reported]
        self._reported.update(label.name for label in lacking)
        fixed = classes and style.clinic and self.settings.whitening == "population"  # which leaves metal alone anyway
        if not lacking or not style.classes or fixed:
            return
        names = [x.name if x.name == x.class_name else f"{x.name} ({x.class_name})" for x in lacking]
        if classes:
            outcome = f"{', '.join(names)}, so that keeps its rendered look"
        else:
            outcome = f"{listed(names)}, so its whole-image statistics are used"
        advice = f"set classes to choose from {', '.join(style.classes)}"
        warnings.warn(f"the style has no class for {outcome}; {advice}", sn.SurrealWarning, stacklevel=1)


def alpha_for(settings: Settings, style: sn.Style) -> sn.Alpha:
    """The style's classes may be named in any letter case."""
    if not isinstance(settings.alpha, Mapping):
        return settings.alpha
    known = {name.casefold(): name for name in style.classes}
    return {
        name if name in style.classes else known.get(str(name).casefold(), name): strength
        for name, strength in settings.alpha.items()
    }


def weights_for(settings: Settings) -> sn.Weights:
    """A random blend without a seed of its own takes the run's."""
    if isinstance(settings.weights, sn.RandomBlend) and settings.weights.seed is None:
        return replace(settings.weights, seed=settings.seed)
    return settings.weights
