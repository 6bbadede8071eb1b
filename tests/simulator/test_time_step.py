"""The scene keeps its own time step, whatever the rate of frames."""

import numpy as np
import pytest
from stage import add_beam, add_square, simulate

import sofa_plugin


@pytest.mark.parametrize(
    ("dt", "fps", "steps"),
    [(0.01, 25, [0, 4, 8, 12]), (0.02, 30, [0, 2, 3, 5]), (0.25, 10, [0, 0, 1, 1]), (1 / 30, 60, [0, 0, 1, 1])],
)
def test_a_frame_shows_the_nearest_state_and_carries_its_time(dt, fps, steps):
    times = []

    def build(root):
        root.dt = dt
        add_square(root)
        sofa_plugin.on_step(root, times.append)

    with simulate(build, fps=fps) as simulation:
        for _ in range(2):
            frames = [*simulation.frames(2), *simulation.frames(2)]
            assert [frame.time for frame in frames] == pytest.approx(np.multiply(steps, dt))
            simulation.reset()
    assert times == pytest.approx(2 * [*np.arange(steps[-1]) * dt])


def sagged(fps, later=None, **options):
    def build(root):
        root.dt = 0.02
        add_beam(root, color=[1, 1, 1, 1])

    with simulate(build, fps=fps, **options) as simulation:
        if later:
            simulation.root.dt = later
        for _ in range(fps // 5):
            simulation.step()
        return simulation.root.Iris.state.position.value


def test_the_rate_of_frames_leaves_the_physics_alone():
    assert np.array_equal(sagged(30), sagged(5)) and np.array_equal(sagged(30), sagged(120))
    assert np.array_equal(sagged(30, later=0.05), sagged(30, dt=0.05))
    assert not np.array_equal(sagged(30), sagged(30, dt=0.05))


def test_a_scene_may_change_its_step_while_it_runs():
    times = []

    def build(root):
        root.dt = 0.1
        add_square(root)
        sofa_plugin.on_step(root, lambda time: (times.append(time), setattr(root, "dt", 0.1 if time < 0.15 else 0.05)))

    with simulate(build, fps=2) as simulation:
        assert list(simulation.frames(2))[1].time == pytest.approx(0.5)
        assert times == pytest.approx([0, 0.1, 0.2, 0.3, 0.35, 0.4, 0.45])
        simulation.root.dt = 0
        with pytest.raises(sofa_plugin.SceneError, match="dt must be above 0"):
            simulation.step()


@pytest.mark.parametrize("fps", [7, 25, 100])
def test_the_operation_ends_within_its_length_at_any_rate(fps):
    with sofa_plugin.Simulation("cataract", (32, 32), fps=fps, arguments={"last": "visco", "pace": 1.7}) as simulation:
        for _ in range(simulation.length - 1):
            simulation.step()
        assert simulation.procedure.finished
