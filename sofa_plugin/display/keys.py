"""What the keys change. SOFA's GUIs pass them on only with Ctrl+Shift, and keep A, B, F, O, R and V for themselves."""

from collections.abc import Mapping
from typing import Any

from sofa_plugin.config import Settings
from sofa_plugin.config.settings import VIEWS
from surreal_native import Style
from surreal_native.backend.classes import WHOLE

HELP = [
    ("W, 1 to 7", "view"),
    ("N", "next surgery"),
    ("M", "mix in the next"),
    ("U, D", "strength up, down"),
    ("C", "record on, off"),
    ("P", "screenshot"),
    ("I", "overlay on, off"),
    ("H", "help on, off"),
]
MIX_STEP, STRENGTH_STEP = 0.25, 0.1


def changes_for(key: str, settings: Settings, style: Style) -> dict[str, Any]:
    if key == "W":
        last_made = "restored" if settings.restore else "stylized"
        current = VIEWS.index(last_made if settings.view == "auto" else settings.view)
        # It passes over the disparity, which only a stereo pair has.
        return {"view": VIEWS[current + 1 if current < 5 else 0]}
    if key in tuple("1234567"):
        return {"view": VIEWS[int(key) - 1]}
    if key in ("N", "M"):
        return {"weights": next_weights(settings.weights, list(style.groups or style.images), mix=key == "M")}
    if key in ("U", "D"):
        return {"alpha": stronger(settings.alpha, STRENGTH_STEP if key == "U" else -STRENGTH_STEP)}
    switch = {"C": "record", "I": "overlay"}.get(key)
    return {switch: not getattr(settings, switch)} if switch else {}


def next_weights(weights: Any, names: list[str], mix: bool) -> dict[str, float] | None:
    """All of them, then each in turn. A mix of two neighbours lies between them."""
    weights = {weights: 1} if isinstance(weights, str) else weights
    if not isinstance(weights, Mapping) or not weights or not set(weights) <= set(names) or len(names) == 1:
        return {names[0]: 1}
    first, *others = weights
    position = names.index(first) + (weights[others[0]] / sum(weights.values()) if others else 0)
    if not mix:
        return {names[int(position) + 1]: 1} if position + 1 < len(names) else None
    index, share = divmod(round(position / MIX_STEP + 1) * MIX_STEP, 1)
    here, following = (names[(int(index) + step) % len(names)] for step in (0, 1))
    return {here: 1 - share, following: share} if share else {here: 1}


def stronger(alpha: Any, step: float) -> Any:
    if isinstance(alpha, Mapping):
        return {name: stronger(own, step) for name, own in {WHOLE: 1, **alpha}.items()}
    return min(1, max(0, round(alpha + step, 3)))
