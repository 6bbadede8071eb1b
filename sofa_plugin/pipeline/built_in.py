"""What the built-in stages have in common."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

from sofa_plugin.config import Settings
from sofa_plugin.frames import Frame, Label
from sofa_plugin.pipeline.stage import Stage


class BuiltInStage(Stage):
    """It is built from the settings, and named like the one that turns it on."""

    on_gpu = True

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @classmethod
    def build(cls, settings: Settings, labels: Sequence[Label], old: Self | None) -> Self | None:
        """The stage for these settings, or None if they leave it out. It may refuse them, but changes nothing."""
        return cls(settings) if getattr(settings, cls.__name__.lower()) else None

    @cached_property
    def name(self) -> str:
        return type(self).__name__.lower()

    def process(self, views: Sequence[Frame]) -> list[Frame]:
        return [replace(view, stylized=self.apply(view)) for view in views]
