"""What the built-in stages have in common."""

from collections.abc import Sequence
from typing import Self

from sofa_plugin.config.settings import Settings
from sofa_plugin.frames.labels import Label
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

    @property
    def name(self) -> str:
        return type(self).__name__.lower()
