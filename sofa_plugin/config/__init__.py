"""Settings, the options of a run, and the table of streams."""

from sofa_plugin.config.run import RunOptions
from sofa_plugin.config.settings import Settings, stacked

__all__ = ["RunOptions", "Settings", "stacked"]
