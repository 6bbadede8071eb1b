"""Fit a style to your own surgery, look into one, or blend four."""

from sofa_plugin.cli.style import figures, fit, grid, info

COMMANDS = {"fit": fit, "info": info, "grid": grid, "figures": figures}
