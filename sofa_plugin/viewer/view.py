"""Running a scene in a window."""

from contextlib import ExitStack, closing
from typing import Any

from sofa_plugin.config import RunOptions, Settings
from sofa_plugin.config.run import DefaultSize, size_for
from sofa_plugin.simulator.host import host
from sofa_plugin.simulator.simulation import Simulation
from sofa_plugin.simulator.sources import SceneSpec, Source
from sofa_plugin.viewer.practice import Practice
from sofa_plugin.viewer.viewer import Viewer
from sofa_plugin.viewer.window import Window
from surreal_native import as_number, as_whole_number

SIZE, MIN_FPS = DefaultSize((960, 540)), 20
PRACTICE_PACE = 0.4


def view(
    scene: SceneSpec = "cataract",
    *,
    size: tuple[int, int] = SIZE,
    min_fps: float = MIN_FPS,
    frames: int | None = None,
    practice: str | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Runs a scene in a window until that is closed, as `surreal view` does.

    Args:
        scene: a bundled scene's name, a .scn or .py file, or a `createScene(root)` function.
        size: the window's width and height at first, in pixels.
        min_fps: below this rate, frames are stylized at a lower resolution. With 0, they never are.
        frames: closes the window after so many.
        practice: the phase that you do yourself, or "all". Each attempt is saved.
        **options: for `Simulation`: the options of the run, and the settings, as values or as text.

    Returns:
        The number of `frames`, the `milliseconds_a_frame` of work, the `attempts` with each one's `file`, `debrief`
        and `score`, the last `shrink`, and the folder of the `last_recording`.

    Example:
        >>> import sofa_plugin
        >>> sofa_plugin.view("cataract", practice="capsulorhexis")  # doctest: +SKIP
    """
    min_fps, size = as_number("min_fps", min_fps, 0, 1000), RunOptions(size=size).size
    frames = None if frames is None else as_whole_number("frames", frames, 1)
    options = Settings.parsed(options)
    if "style" in options:
        size = size_for(size, Settings(style=options["style"], seed=options.get("seed", 0)).style)
    host()  # says so if there is no SOFA, before a window opens
    if practice:
        phases = {} if practice.lower() == "all" else {"phase": practice, "last": practice}
        options["arguments"] = {**phases, "scripted": False, "pace": PRACTICE_PACE, **(options.get("arguments") or {})}
    with (
        closing(Window(f"SurReal: {Source.find(scene).name}", size)) as window,
        Simulation(scene, size, **{"overlay": True, **options}) as simulation,
        ExitStack() as at_the_end,
    ):
        practising = Practice(simulation) if practice else None
        if practising:
            at_the_end.callback(practising.save)
        viewer = Viewer(simulation, window, min_fps, practising)
        viewer.run(frames)
    recorded = simulation.attachment.sinks.recorder.folder
    return {
        "frames": viewer.frames,
        "milliseconds_a_frame": 1000 * viewer.seconds / max(viewer.frames, 1),
        "attempts": practising.attempts if practising else [],
        "shrink": simulation.attachment.maker.pipeline.stylizer.shrink,
        "last_recording": recorded and str(recorded),
    }
