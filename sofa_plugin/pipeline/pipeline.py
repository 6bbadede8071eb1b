"""Runs the stages on each capture, whether that comes from SOFA or from the disk."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import surreal_native as sn
from sofa_plugin.config import Settings
from sofa_plugin.frames import Capture, Frame, Label
from sofa_plugin.pipeline.built_in import BuiltInStage
from sofa_plugin.pipeline.camera import Degrade, Optics, Photorealism
from sofa_plugin.pipeline.own_stages import run_own
from sofa_plugin.pipeline.stage import Stage
from sofa_plugin.pipeline.stylize import Stylize
from sofa_plugin.pipeline.visibility import Assess, Match, Restore
from surreal_native.backend.cuda import call_on
from surreal_native.style.model import as_style

AFTER_STYLIZING: tuple[type[BuiltInStage], ...] = (Photorealism, Optics, Degrade, Restore, Match, Assess)
PLACES = ("stylize", "photorealism", "optics", "degrade")  # after which a user's stage may come
ORDER = (*PLACES, "restore", "match", "assess")


class Pipeline:
    """`focus` is that of the settings, or else the median depth of the first frame that shows something."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.focus = settings, settings.focus
        self._stylize = Stylize(settings, as_style(settings.style), set())
        self._labels: Sequence[Label] = ()
        self._shape: tuple[int, ...] = ()
        self._count = 0  # of views since the last reset; each gets its own grain and noise
        self.stages: list[Stage] = []
        self.configure(settings)

    @property
    def stylizer(self) -> sn.Stylizer:
        return self._stylize.stylizer

    @property
    def style(self) -> sn.Style:
        return self.stylizer.style

    def configure(self, settings: Settings) -> None:
        """Stages keep their memory where they can. If any of them refuses the settings, nothing changes."""
        for stage in settings.stages:
            if stage.after not in PLACES:
                raise sn.InputError(f"{stage.name}.after must be one of {', '.join(PLACES)}, got {stage.after!r}")
        kept = self.stages if self._stylize.takes(settings) else []
        old: dict[type, Any] = {type(stage): stage for stage in kept}
        built = [kind.build(settings, self._labels, old.get(kind)) for kind in AFTER_STYLIZING]
        self._stylize = self._stylize.configured(settings)  # last, as it alone changes in place
        places = [(ORDER.index(stage.name), stage) for stage in (self._stylize, *filter(None, built))]
        places += [(ORDER.index(stage.after), stage) for stage in settings.stages]
        for stage in settings.stages:
            if not any(stage is running for running in self.stages):
                stage.reset()  # it may have been in another run
        self.stages = [stage for _, stage in sorted(places, key=lambda place: place[0])]
        if settings.focus != self.settings.focus:
            self.focus = settings.focus
        self.settings = settings

    def __call__(self, capture: Capture, labels: Sequence[Label], right: Capture | None = None, **state: Any) -> Frame:
        """The finished frame of one view, or of both views of a stereo pair. `state` is that of a procedure."""
        if capture.raw.shape != self._shape:
            for stage in self.settings.stages:
                stage.reset()
        self._labels, self._shape = labels, capture.raw.shape
        return call_on(self.stylizer.device, partial(self._finish, [capture, right] if right else [capture], state))

    def reset(self) -> None:
        self._count = 0
        for stage in self.stages:
            stage.reset()

    def _finish(self, captures: Sequence[Capture], state: dict[str, Any]) -> Frame:
        views: Sequence[Frame] = [self._begin(capture, state) for capture in captures]
        timings: dict[str, float] = {}
        for stage in self.stages:
            start = time.perf_counter()
            if isinstance(stage, BuiltInStage):
                views = stage.process(views)
            else:
                views = run_own(stage, views if stage.on_gpu else self._on_host(views, captures))
            timings[stage.name] = timings.get(stage.name, 0) + time.perf_counter() - start
        left, *right = self._on_host(views, captures)
        return replace(left, right=right[0] if right else None, timings=timings)

    def _begin(self, capture: Capture, state: dict[str, Any]) -> Frame:
        if self.focus is None and isinstance(capture.depth, np.ndarray) and capture.labels.any():
            self.focus = float(np.median(capture.depth[capture.labels > 0]))
        if self.stylizer.backend == "cuda":  # what several stages read goes to the GPU once
            capture = replace(capture, raw=sn.to_device(capture.raw), labels=sn.to_device(capture.labels))
        self._count += 1
        return Frame(
            **vars(capture),
            **state,
            stylized=capture.raw,
            settings=self.settings,
            style=self.style,
            legend=self._labels,
            focus=self.focus,
            seed=(self.settings.seed << 32) + self._count,
        )

    def _on_host(self, views: Sequence[Frame], captures: Sequence[Capture]) -> Sequence[Frame]:
        if self.stylizer.backend != "cuda":
            return views
        return [
            replace(
                view,
                raw=capture.raw,
                labels=capture.labels,
                stylized=np.asarray(view.stylized),
                restored=None if view.restored is None else np.asarray(view.restored),
            )
            for view, capture in zip(views, captures)
        ]
