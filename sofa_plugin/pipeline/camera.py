"""The stages between the stylized scene and the image that a surgeon's camera gives."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import surreal_native as sn
from sofa_plugin.config import Settings
from sofa_plugin.frames import Frame, Label
from sofa_plugin.pipeline.built_in import BuiltInStage


class Photorealism(BuiltInStage):
    def apply(self, view: Frame) -> sn.RGBImage:
        return sn.photorealistic(view.raw, view.stylized, backend=self.settings.backend)


class Optics(BuiltInStage):
    @classmethod
    def build(cls, settings: Settings, labels: Sequence[Label], old: Self | None) -> Self | None:
        if settings.optics and labels:
            settings.optics.require_classes([label.class_name for label in labels])
        return cls(settings) if settings.optics or {*settings.clinic_camera} - {"tone"} else None

    def apply(self, view: Frame) -> sn.RGBImage:
        optics = self._optics(view)
        return optics(
            view.stylized,
            depth=view.depth if optics.aperture else None,
            focus=view.focus or 1,
            label_map=view.labels,
            classes={label.id: label.class_name for label in view.legend},
            seed=view.seed,
            backend=self.settings.backend,
        )

    def _optics(self, view: Frame) -> sn.Optics:
        """Those of the settings, with the parts that come from the clinic at this frame's size."""
        optics = self.settings.optics or sn.Optics()
        if not (view.style and view.style.clinic):
            return optics
        clinic = view.style.clinic.optics_of(self.settings.seed, view.raw.shape[0])
        return replace(optics, **{x: getattr(clinic, x) for x in self.settings.clinic_camera if x != "tone"})


class Degrade(BuiltInStage):
    def apply(self, view: Frame) -> sn.RGBImage:
        assert self.settings.degrade
        smoke_seed, backend = self.settings.seed, self.settings.backend
        return self.settings.degrade(
            view.stylized, seed=view.seed, smoke_seed=smoke_seed, time=view.time, backend=backend
        )
