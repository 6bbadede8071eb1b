"""The settings and labels that each frame of a recording would have had, had it been made with other settings."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sofa_plugin.config.settings import Settings
from sofa_plugin.config.text import from_json
from sofa_plugin.frames.labels import Label, make_labels, require_matches
from surreal_native import InputError, Style
from surreal_native.backend.classes import WHOLE
from surreal_native.style.storage import bundled


def settings_by_frame(
    folder: Path, manifest: Mapping[str, Any], names: Collection[str], given: Mapping[str, Any]
) -> dict[int, Settings]:
    """From each of these frames on: the recorded settings of these `names`, with the `given` ones on top.

    A recording may come from anyone, so no path in it is followed: a style that is not bundled has to be given.
    """
    stages = dict(recorded_stages(manifest))
    named = Style.load(given["style"]) if "style" in given else None
    digest = named and named.digest
    # Named again, a style stands for itself. Any other takes the place of all.
    again = any(x["style_digest"] == digest and not is_bundled(x["style"]) for x in stages.values())
    styles = {name: Style.load(name) for name in {x["style"] for x in stages.values() if is_bundled(x["style"])}}
    result = {}
    for frame, stage in stages.items():
        own = named if named and stage["style_digest"] == digest else styles.get(str(stage["style"]))
        style = own if own and (again or not named) else named
        if style is None:
            raise InputError(f"{folder} was made with a style that is not bundled: name that or another with --style")
        values: dict[str, Any] = {name: from_json(name, value) for name, value in stage.items() if name in names}
        values |= {"style": own or "", "restore": stages[0].get("restore", False)}
        recorded = Settings(**values)
        if style is not own and isinstance(recorded.alpha, Mapping):  # strengths hold for the classes that it has
            alpha = {WHOLE: 1} | {name: x for name, x in recorded.alpha.items() if name in style.statistics}
            recorded = recorded.updated(style=style, alpha=alpha)
        result[frame] = recorded.updated(**{**given, "style": style})
    paths = [label["name"] for label in manifest["labels"]]
    if isinstance(given.get("classes"), Mapping):
        require_matches(replace(result[0], classes=given["classes"]), paths, ())
    return result


def is_bundled(name: object) -> bool:
    return name in list(bundled())


def recorded_stages(manifest: Mapping[str, Any]) -> Iterator[tuple[int, dict[str, Any]]]:
    stage = {**manifest["settings"], "style_digest": manifest.get("style_digest")}
    yield 0, stage
    for change in manifest.get("setting_changes", ()):
        stage = stage | ({"style_digest": None} if "style" in change else {}) | change
        yield change["frame"], stage


def labels_by_frame(manifest: Mapping[str, Any], settings: Mapping[int, Settings]) -> dict[int, tuple[Label, ...]]:
    """Their classes are found as when recording: by the settings' patterns, and else among the style's."""
    paths = [label["name"] for label in sorted(manifest["labels"], key=lambda label: label["id"])]
    legends: dict[int, Any] = {0: {"count": len(paths), "see_through": []}}
    legends |= {change["frame"]: change for change in manifest.get("label_changes", ())}
    result, legend, current = {}, legends[0], settings[0]
    for frame in sorted({*legends, *settings}):
        legend, current = legends.get(frame, legend), settings.get(frame, current)
        assert isinstance(current.style, Style)
        known = paths[: legend["count"]]
        clear = {path for number, path in enumerate(known, 1) if number in legend["see_through"]}
        result[frame] = make_labels(known, clear, current.classes, current.style.classes)
    return result
