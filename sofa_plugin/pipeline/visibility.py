"""The last stages: restoring visibility, matching a stereo pair, and scoring visibility."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

import surreal_native as sn
from sofa_plugin.config import Settings
from sofa_plugin.frames import Frame, Label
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


class Match(BuiltInStage):
    def __init__(self, settings: Settings) -> None:
        # The simulator's own rig is rectified.
        self._matcher = sn.StereoMatcher(
            smoothing=settings.smoothing, align=False, check=False, backend=settings.backend
        )

    @classmethod
    def build(cls, settings: Settings, labels: Sequence[Label], old: Self | None) -> Self | None:
        return (old or cls(settings)) if settings.match_stereo or settings.view == "disparity" else None

    def process(self, views: Sequence[Frame]) -> list[Frame]:
        if len(views) == 1:  # also the frame that finds a stereo microscope's focus
            return list(views)
        images = (view.stylized if view.restored is None else view.restored for view in views)
        found = self._matcher(*images)
        on_host = replace(found, disparity=np.asarray(found.disparity), consistent=np.asarray(found.consistent))
        return [replace(views[0], match=on_host), views[1]]

    def reset(self) -> None:
        self._matcher.reset()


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
