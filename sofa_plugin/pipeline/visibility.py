"""The last two stages: restoring visibility, and scoring it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import surreal_native as sn
from sofa_plugin.config.settings import Settings
from sofa_plugin.frames.frame import Frame
from sofa_plugin.frames.labels import Label
from sofa_plugin.pipeline.built_in import BuiltInStage


class Restore(BuiltInStage):
    def __init__(self, settings: Settings) -> None:
        self._restorer = sn.Restorer(settings.smoothing, backend=settings.backend)

    @classmethod
    def build(cls, settings: Settings, labels: Sequence[Label], old: Self | None) -> Self | None:
        return (old or cls(settings)) if settings.restore or settings.view == "restored" else None

    def process(self, views: Sequence[Frame]) -> list[Frame]:
        images = [view.stylized for view in views]
        restored = self._restorer.pair(*images) if len(views) == 2 else [self._restorer(*images)]
        return [replace(view, restored=image) for view, image in zip(views, restored)]

    def reset(self) -> None:
        self._restorer.reset()


class Assess(BuiltInStage):
    @classmethod
    def build(cls, settings: Settings, labels: Sequence[Label], old: Self | None) -> Self:
        return cls(settings)

    def process(self, views: Sequence[Frame]) -> list[Frame]:
        return [self._assessed(view) for view in views]

    def _assessed(self, view: Frame) -> Frame:
        backend = self.settings.backend
        after = None if view.restored is None else sn.visibility(view.restored, backend=backend)
        return replace(view, visibility=sn.visibility(view.stylized, backend=backend), restored_visibility=after)
