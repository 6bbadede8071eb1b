"""The settings and labels that each frame of a recording would have had, had it been made with other settings."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sofa_plugin.config import Settings
from sofa_plugin.config.text import from_json
from sofa_plugin.frames import Label
from sofa_plugin.frames.labels import make_labels, require_matches
from sofa_plugin.recording.reader import Recording
from surreal_native import InputError, Style
from surreal_native.backend.classes import WHOLE
from surreal_native.style.model import as_style
from surreal_native.style.storage import AUTO, is_bundled

FOLLOWED = [
    *Settings.names(appearance=True, textual=True),
    "classes",
    "materials",
    "scope",
    "groups",
]  # of the recorded settings


def settings_by_frame(recording: Recording, given: Mapping[str, Any]) -> dict[int, Settings]:
    """From each of these frames on: the recorded settings that decide the pixels, with the `given` ones on top.

    A recording may come from anyone, so no path in it is followed: a style that is not bundled has to be given.
    """
    timeline = dict(recorded_settings(recording.manifest))
    stages = Settings(stages=given.get("stages", ())).stages
    recorded_stages = {name for entry in timeline.values() for name in entry.get("stages", ())}
    named = as_style(given["style"]) if "style" in given else None
    digest = named and named.digest
    # Named again, a style stands for itself. Any other takes the place of all.
    again = any(x["style_digest"] == digest and not is_bundled(x["style"]) for x in timeline.values())
    styles: dict[str, Any] = {
        name: name if name == AUTO else Style.load(name)
        for name in {x["style"] for x in timeline.values() if is_bundled(x["style"])}
    }
    result = {}
    for frame, entry in timeline.items():
        own = named if named and entry["style_digest"] == digest else styles.get(str(entry["style"]))
        style = own if own and (again or not named) else named
        if style is None:
            advice = "name that or another with --style"
            raise InputError(f"{recording.folder} was made with a style that is not bundled: {advice}")
        values = {name: from_json(name, x) for name, x in entry.items() if name in FOLLOWED}
        values |= {"style": own or "", "restore": timeline[0].get("restore", False)}
        recorded = Settings(**values)
        if style is not own and isinstance(recorded.alpha, Mapping):  # strengths hold for the classes that it has
            alpha = {WHOLE: 1} | {name: x for name, x in recorded.alpha.items() if name in style.statistics}
            recorded = recorded.updated(style=style, alpha=alpha)
        running = list(stages)
        if stages or "stages" not in given:  # an empty list leaves them out on purpose
            running = stages_at(recording, entry.get("stages", ()), stages, recorded_stages)
        result[frame] = recorded.updated(**{**given, "style": style, "stages": running})
    if "classes" in given:
        require_matches(replace(result[0], classes=given["classes"], materials={}), paths_of(recording), ())
    return result


def recorded_settings(manifest: Mapping[str, Any]) -> Iterator[tuple[int, dict[str, Any]]]:
    entry = {**manifest["settings"], "style_digest": manifest.get("style_digest")}
    yield 0, entry
    for change in manifest.get("setting_changes", ()):
        if "style" in change:
            entry = entry | {"style_digest": None}
        entry = entry | change
        yield change["frame"], entry


def stages_at(recording: Recording, names: Sequence[str], given: Sequence[Any], recorded: Collection[str]) -> list[Any]:
    """A manifest holds only the names of a user's stages. Those run where they ran, and any others throughout."""
    wanted = Counter(names)
    running = []
    for stage in given:
        if wanted[stage.name] > 0 or stage.name not in recorded:
            running.append(stage)
            wanted[stage.name] -= 1
    if missing := list(wanted.elements()):
        raise InputError(
            f"{recording.folder} was made with stages that were not given ({', '.join(missing)}):"
            " pass them to sofa_plugin.stylize as stages=[...] from Python, or stages=[] to restyle without them"
        )
    return running


def paths_of(recording: Recording) -> list[str]:
    return [label.name for label in sorted(recording.labels, key=lambda label: label.id)]


def relabelled(recording: Recording, style: Style) -> tuple[Label, ...]:
    """Its labels, with the classes that they would have had at its start under this style."""
    recorded = {
        name: x for name, x in recording.manifest["settings"].items() if name in ("classes", "materials", "scope")
    }
    return make_labels(paths_of(recording), (), Settings(**recorded), style.classes)


def labels_by_frame(recording: Recording, timeline: Mapping[int, Settings]) -> dict[int, tuple[Label, ...]]:
    """Their classes are found as when recording: by the settings' patterns, and else among the style's."""
    paths = paths_of(recording)
    legends: dict[int, Any] = {0: {"count": len(paths), "see_through": []}}
    legends |= {change["frame"]: change for change in recording.manifest.get("label_changes", ())}
    legend, settings = legends[0], timeline[0]
    result = {}
    for frame in sorted({*legends, *timeline}):
        legend, settings = legends.get(frame, legend), timeline.get(frame, settings)
        known = paths[: legend["count"]]
        transparent = {path for number, path in enumerate(known, 1) if number in legend["see_through"]}
        result[frame] = make_labels(known, transparent, settings, as_style(settings.style).classes)
    return result
