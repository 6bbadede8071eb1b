"""The page that shows how a match came out."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from sofa_plugin.io.images import embedded
from sofa_plugin.matching.classes import NAMES
from sofa_plugin.matching.fitting import Match
from sofa_plugin.matching.frames import evenly_spaced
from sofa_plugin.processing.sheets import overlay
from surreal_native import RGBImage

ROWS = 8


def report(match: Match, result: Mapping[str, Any]) -> str:
    """One HTML file, with its images in it."""
    rows = [
        [embedded(x) for x in (overlay(image, mask, NAMES, image.shape[1]), image, matched)]
        for (image, mask), (matched, _) in zip(evenly_spaced(match.real, ROWS), evenly_spaced(match.matched, ROWS))
    ]
    return page(rows, result)


def scene_report(real: Sequence[RGBImage], matched: Sequence[RGBImage], result: Mapping[str, Any]) -> str:
    return page([[embedded(x) for x in row] for row in zip(evenly_spaced(real, len(matched)), matched)], result)


def page(rows: Sequence[Sequence[str]], result: Mapping[str, Any]) -> str:
    template = jinja2.Template(Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True)
    return template.render(rows=rows, **result)
