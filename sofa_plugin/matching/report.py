"""The page that shows how a match came out."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from sofa_plugin.io.images import embedded
from sofa_plugin.matching.classes import NAMES
from sofa_plugin.matching.fitting import Match
from sofa_plugin.matching.frames import evenly_spaced
from sofa_plugin.processing.sheets import overlay

ROWS = 8


def report(match: Match, result: Mapping[str, Any]) -> str:
    """One HTML file, with its images in it."""
    rows = [
        [embedded(x) for x in (overlay(image, mask, NAMES, image.shape[1]), image, matched)]
        for (image, mask), (matched, _) in zip(evenly_spaced(match.real, ROWS), evenly_spaced(match.matched, ROWS))
    ]
    template = jinja2.Template(Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True)
    return template.render(rows=rows, **result)
