import pytest

from sofa_plugin.scenes.eye.wound import Wound
from sofa_plugin.scenes.operation.fluidics import BURNING, Fluidics


def run(machine, pedal, seconds, occlusion=0, leak=0, dt=1 / 30):
    depths = []
    for _ in range(round(seconds / dt)):
        machine.operate(pedal, ultrasound=True)
        machine.step(dt, occlusion, 0, leak, 0)
        depths.append(machine.depth)
    return min(depths)


@pytest.mark.parametrize(
    ("pedal", "pressure", "flow", "energy"), [(0, 8, 0, 0), (1, 55, 0, 0), (2, 34, 30, 0), (2.5, 34, 30, 1)]
)
def test_each_position_of_the_pedal_adds_one_thing(pedal, pressure, flow, energy):
    run(machine := Fluidics(), pedal, 2)
    assert (machine.pressure, machine.flow, machine.energy) == pytest.approx((pressure, flow, energy), abs=0.01)


@pytest.mark.parametrize("dt", [1 / 15, 1 / 300])
def test_an_occlusion_raises_the_vacuum_and_its_break_is_a_surge(dt):
    sound, leaking = Fluidics(), Fluidics()
    for machine, leak in ((sound, 0), (leaking, 0.8)):
        run(machine, 2, 1.5, occlusion=1, leak=leak, dt=dt)
        assert machine.vacuum > 440 and machine.flow == 0
    surge, worse = run(sound, 2, 1, dt=dt), run(leaking, 2, 1, leak=0.8, dt=dt)
    assert worse < surge - 0.3 and surge < 2.9 < 3.05 < sound.depth


def test_only_a_blocked_tip_burns():
    flowing, blocked = Fluidics(), Fluidics()
    run(flowing, 3, 10)
    run(blocked, 3, 2, occlusion=1)
    assert flowing.temperature < 40 and blocked.temperature > BURNING


@pytest.mark.parametrize(
    ("how", "leaks"), [({"speed": 5}, False), ({"speed": 15}, True), ({"slope": 0.8}, True), ({"swing": 0.7}, True)]
)
def test_a_wound_leaks_if_the_knife_is_fast_steep_or_astray(how, leaks):
    wound = Wound(3)
    for reach in (1, 2, 3):
        wound.advance(reach, **how)
    assert wound.cut == 1 and wound.is_badly_cut == leaks == (wound.leak > 0)
