"""surreal style"""

from sofa_plugin.cli.style import figures, fit, grid, info

COMMANDS = {"fit": fit, "info": info, "grid": grid, "figures": figures}
