"""Operates on the cataract scene as a user would."""

import cmath

import numpy as np

from sofa_plugin import Pointer, Simulation
from sofa_plugin.scenes.eye import anatomy

STRAIGHT = {"gaze_x": 0, "gaze_y": 0, "hand": "right", "pupil": 7.4, "tape": 0}
AXIS = cmath.exp(-1j * np.pi / 3)  # toward the main incision


def only(phase, seed=0, **arguments):
    return Simulation("cataract", (64, 36), seed, arguments={"phase": phase, "last": phase, **STRAIGHT, **arguments})


def run(simulation, steps=10**4):
    while steps and not simulation.procedure.finished:
        simulation.step()
        steps -= 1
    return simulation.procedure.score_sheet()


def events(simulation):
    return [event.name for event in simulation.procedure.events]


def from_above(place, pressed):
    return Pointer(np.array([place.real, place.imag, 187.0]), np.array([0, 0, -1.0]), pressed).to_event()


def move(simulation, start, end, steps, height=None, active=True, hand="main"):
    """In the eye's frame. Without a height, the tip keeps to the capsule."""
    task = simulation.procedure
    for place in np.linspace(complex(start), complex(end), steps):
        z = anatomy.lens_front(abs(place)) if height is None else height
        task.hold(task.pose.to_scene(np.array([place.real, place.imag, z])), active, hand)
        run(simulation, 1)


def drag(simulation, start, end, steps, pressed=True):
    """With the mouse."""
    for place in np.linspace(complex(start), complex(end), steps):
        simulation.send(from_above(place, pressed))
        run(simulation, 1)


def tear_by_mouse(simulation, radius=2.65, centre=0):
    """Follows the hints and the guides, and knows nothing else."""
    task = simulation.procedure
    drag(simulation, centre, centre, 15, False)
    drag(simulation, centre, centre + 1j * radius, 15)
    drag(simulation, centre + 1j * radius, centre + 1j * radius * cmath.exp(0.35j), 8)
    drag(simulation, centre, centre, 30, False)
    for _ in range(20):
        if task.finished:
            break
        drag(simulation, *[complex(*task.instruments["main"].tip[:2])] * 2, 1, False)
        mark = complex(*task.shown_guides[-1][:-1, :2].mean(0))
        drag(simulation, mark, mark, 6, False)
        drag(simulation, mark, mark, 3)
        turn = cmath.phase(mark - centre)
        for _ in range(60):
            if "Lead" not in task.hint:
                break
            turn += 0.1
            middle = complex(*task.shown_guides[0][:-1, :2].mean(0))  # the eye moves a little
            drag(simulation, *[middle + centre + cmath.rect(radius - 0.8 * ("inside" in task.hint), turn)] * 2, 1)
    return task.score_sheet()


def emulsify_by_mouse(simulation):
    task, place, side, turn = simulation.procedure, 0, 1, 0
    drag(simulation, 0, 0, 15, False)
    for _ in range(80):
        if task.finished:
            break
        if "hold still" in task.hint or "Keep the piece" in task.hint:
            target, steps = 0, 10
        elif "at a piece" in task.hint:
            turn += 0.9
            target, steps = cmath.rect(1.5, turn), 8
        else:
            side = -side
            target, steps = 2.1 * side * AXIS, 30
        drag(simulation, place, target, steps)
        place = target
    return task.score_sheet()


def circle_by_mouse(simulation, radius, steps):
    for step in range(steps):
        drag(simulation, *[min(step / 30, 1) * (radius + 0.5 * np.sin(step / 9)) * cmath.exp(1j * step / 25)] * 2, 1)


BY_MOUSE = {
    "incision": lambda simulation: drag(simulation, 7 * AXIS, 1.5 * AXIS, 100),
    "viscoelastic": lambda simulation: (
        drag(simulation, 0, -2.5 * AXIS, 15, False),
        drag(simulation, -3 * AXIS, 3 * AXIS, 110),
    ),
    "capsulorhexis": tear_by_mouse,
    "hydrodissection": lambda simulation: drag(simulation, -1.5 + 2.6j, -1.5 + 2.6j, 90),
    "phacoemulsification": emulsify_by_mouse,
    "irrigation_aspiration": lambda simulation: circle_by_mouse(simulation, 2.3, 500),
    "implantation": lambda simulation: drag(simulation, 2.4 * AXIS, 2.4 * AXIS, 200),
}
