"""Both hands and the pedal, from keys, a gamepad and Python; and shafts that meet."""

import math
from types import SimpleNamespace

import glfw
import numpy as np
import pytest

from sofa_plugin import Camera, Pointer
from sofa_plugin.frames import Gamepad
from sofa_plugin.procedures import Hand, Phase, Task, through
from sofa_plugin.procedures.controls import Mouse, Sticks
from sofa_plugin.viewer.gamepad import GamepadReader
from surreal_native import InputError

STILL = through((0, 0, 0, -5), (1, 0, 0, -5))


class Pair(Task):
    spare_tools, pedal_positions, clearance = ("hook", "knife"), 3, 1

    def progress(self):
        return 0


def pair():
    hands = Hand([0, -20, 0], math.pi / 2, 0.2), Hand([-20, 0, 0], 0, 0.2)
    return Pair([Phase("work", 9, "probe", STILL, second_tool="rod")], *hands, scripted=False)


def run(task, steps, before=lambda: None):
    for _ in range(steps):
        before()
        task.step(1 / 30)


def test_keys_give_the_mouse_the_other_hand_another_instrument_and_the_pedal():
    mouse = Mouse(task := pair())
    for keys, x in (("YYKKKK", 8), ("T", -9)):
        for key in keys:
            mouse.press(key)
        mouse.point(Pointer(np.array([x, 0, 50.0]), np.array([0, 0, -1.0]), True))
        run(task, 70, mouse.step)
    main, second = task.instruments.values()
    assert (main.name, task.pedal) == ("knife", 1) and (main.tip[0], second.tip[0]) == pytest.approx((8, -9))
    again = pair()
    again.replay(task.inputs)
    run(again, 140)
    assert again.instruments == task.instruments and again.pedal == 1


@pytest.mark.parametrize(("trigger", "pedal"), [(-1, 1), (-0.2, 2), (1, 3)])
def test_a_gamepad_moves_both_hands_as_the_image_is_turned(trigger, pedal, monkeypatch):
    state = SimpleNamespace(axes=[0, -1, 1, 0.05, -1, trigger], buttons=[0, 0, 1, *[0] * 12])
    monkeypatch.setattr(glfw, "joystick_is_gamepad", lambda number: number == 2 and state is not None)
    monkeypatch.setattr(glfw, "get_gamepad_state", lambda number: state)
    rolled = np.array([[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, -1, 50], [0, 0, 0, 1.0]])  # the scene's y runs right
    camera, reader = Camera(64, 48, np.eye(3), rolled, False), GamepadReader()
    pad, keys = reader.read(camera)
    assert keys == ["Y"] and reader.read(camera)[1] == []
    sticks = Sticks(task := pair())
    run(task, 30, lambda: sticks.step(Gamepad.from_event(pad.to_event()), 1 / 30))
    assert task.hands["main"].reach == pytest.approx(12.5, abs=0.7) and task.hands["second"].reach < -5
    assert task.pedal == pytest.approx(pedal) and task.hands["main"].active == (pedal > 1)
    state = None
    assert reader.read(camera)[0].triggers["main"] == 0 and reader.read(camera) == (None, [])


@pytest.mark.parametrize("seed", range(5))
def test_a_shaft_pushes_the_other_away_and_both_feel_it(seed):
    task, rng = pair(), np.random.default_rng(seed)
    task.hold([0, 8, -7])
    task.hold([8, 0, 0], hand="second")
    run(task, 60)
    task.hold([8, rng.uniform(-2, 2), -14], hand="second")
    run(task, 40)
    main, second = task.hands.values()
    assert task.colliding and second.tip[2] > -7 and main.tip == pytest.approx([0, 8, -7])
    assert (
        task.instruments["second"].force[2] == pytest.approx(-task.instruments["main"].force[2]) and second.load[2] > 0
    )


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda task: task.set_pedal(3.5), "from 0 to 3"),
        (lambda task: task.set_pedal(math.nan), "the pedal"),
        (lambda task: task.take("saw"), "hook, knife"),
        (lambda task: task.take("hook", "third"), "main or second"),
        (lambda task: task.replay([[0, "pedal", "down"]]), "an input must be"),
    ],
)
def test_a_mistake_is_named(call, says):
    with pytest.raises(InputError, match=says):
        call(pair())
