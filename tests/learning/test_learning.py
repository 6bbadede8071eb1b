import pickle
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env
from torch.utils.data import DataLoader

import sofa_plugin
from sofa_plugin import Recorder, Recording
from sofa_plugin.learning.data import DataSetFrames, RecordedFrames, SimulatedFrames
from surreal_native import InputError

pytestmark = pytest.mark.slow

ENVIRONMENT = "sofa_plugin.learning.gym:SurReal/Capsulorhexis-v0"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """The frames, and their recording, whose stylized images are in its video alone."""
    folder = tmp_path_factory.mktemp("recording")
    with (
        sofa_plugin.Simulation(size=(161, 121), fps=10, stereo=20, optics=None) as simulation,
        Recorder(simulation, folder, ["raw", "labels", "depth", "occlusion"]) as recorder,
    ):
        frames = []
        for frame in simulation.frames(25):
            recorder.write(frame)
            frames.append(frame)
    return frames, folder


def test_a_recording_gives_its_frames_back(recorded):
    frames, recording = recorded[0], Recording(recorded[1])
    assert len(recording) == 25 and recording.labels[19] == sofa_plugin.Label(20, "/Eye/Iris/model", "iris")
    for frame, read in zip(frames, recording, strict=True):
        for view, back in ((frame, read), (frame.right, read.right)):
            assert all(np.array_equal(getattr(view, x), getattr(back, x)) for x in ("raw", "labels", "depth"))
            assert back.camera.to_json() == view.camera.to_json()
        assert np.array_equal(read.occlusion, frame.occlusion)
        assert (read.time, read.visibility.score) == pytest.approx((frame.time, frame.visibility.score), abs=1e-6)
        assert read.phase == frame.phase and read.instruments.keys() == frame.instruments.keys()
        assert read.instruments["main"].tip == pytest.approx(frame.instruments["main"].tip, abs=1e-6)
    with pytest.raises(InputError, match="no disparity: record with --save disparity"):
        _ = recording[0].disparity


def test_any_frame_of_the_video_is_found(recorded):
    recording, originals = Recording(recorded[1]), np.array([frame.stylized for frame in recorded[0]], int)
    in_order = [frame.stylized for frame in recording]
    assert max(abs(image - original).mean() for image, original in zip(in_order, originals)) < 4
    for index in (24, 3, 4, 19, 10, 0, 9, -1):
        assert np.array_equal(pickle.loads(pickle.dumps(recording))[index].stylized, in_order[index])
        assert np.array_equal(recording[index].stylized, in_order[index])


def test_the_first_releases_recording_is_read_whole():
    frames = list(Recording(Path(__file__).parents[1] / "data/version1.recording"))
    assert len(frames) == 2 and frames[1].time > 0 and frames[1].phase is None
    assert frames[1].right.stylized.shape[:2] == frames[1].depth.shape == frames[1].labels.shape


def test_a_loader_stacks_recorded_frames_in_forked_workers(recorded):
    frames = RecordedFrames([recorded[1]] * 2, ["depth"], "cadis")
    first = frames[0]  # so that the video is open when they fork
    batches = list(DataLoader(frames, 10, num_workers=2, timeout=60))
    assert len(batches) == 5 and batches[0]["phase"] == ["Incision"] * 10
    assert batches[0]["image"].shape == (10, 3, 121, 161) and 0.9 < batches[0]["image"].max() <= 1
    assert torch.equal(batches[2]["image"][5], first["image"])
    assert np.array_equal(batches[0]["mask"][3] == 0, np.isin(recorded[0][3].labels, (21, 22)))


def test_frames_simulated_on_demand_are_those_of_the_data_set(ring_set, ring_recipe):
    written = DataSetFrames(ring_set)
    on_demand = {(x["seed"], x["frame"]): x for x in SimulatedFrames(ring_recipe, every=0.3, patients=4)}
    assert len(on_demand) == len(written) == 12
    for item in written:
        assert all(torch.equal(item[x], on_demand[item["seed"], item["frame"]][x]) for x in ("image", "mask"))


@pytest.mark.long
def test_a_loaders_workers_simulate_different_patients_without_end(ring_recipe):
    script = f"""
from itertools import islice
from torch.utils.data import DataLoader
from sofa_plugin.learning.data import SimulatedFrames
loader = DataLoader(SimulatedFrames({str(ring_recipe)!r}, patients=None), 4, num_workers=2, timeout=60)
print([sorted(set(batch["seed"].tolist())) for batch in islice(loader, 6)])"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == f"{[[seed] for seed in range(6)]}\n"


@pytest.mark.filterwarnings("error")
@pytest.mark.slow
@pytest.mark.parametrize("observation", [["stylized", "depth", "mask", "state"], "raw"])
@pytest.mark.long
def test_gymnasium_accepts_the_environment(observation):
    with gymnasium.make(ENVIRONMENT, observation=observation, size=(32, 24), render_mode="rgb_array") as environment:
        check_env(environment.unwrapped, skip_close_check=True)


@pytest.mark.slow
def test_any_phase_can_be_chosen_and_both_hands_and_the_pedal_act():
    with gymnasium.make(ENVIRONMENT, observation=["state", "mask", "depth"], controls="all", size=(64, 48)) as env:
        info = env.reset(seed=1, options={"phase": "phaco"})[1]
        for _ in range(20):
            seen, *_ = env.step(np.array([0, 0, -0.2, 0, 0, 0, 0, 1, 2 / 3, 0], np.float32))
        state = dict(zip(env.unwrapped.state_names, seen["state"]))
    assert [phase["name"] for phase in info["sheet"]["phases"]] == ["phacoemulsification"]
    assert (state["pedal"], state["second_active"]) == pytest.approx((2.5, 1)) and state["progress"] > 0
    assert {1, 2, 3, 4, 12} <= {*seen["mask"].flat} and 180 < np.median(seen["depth"]) < 200


@pytest.mark.slow
def test_rewards_add_up_to_the_score():
    name = ENVIRONMENT.replace("Capsulorhexis", "Cataract")
    with gymnasium.make(name, phase="incision", observation="state", arguments={"gaze_x": 0, "gaze_y": 0}) as env:
        (_, info), total, ended = env.reset(seed=1), 0, False
        inward = -info["tip"][:2] / np.linalg.norm(info["tip"][:2])
        while not ended:
            _, reward, ended, truncated, info = env.step(np.array([*0.4 * inward, 0, 1], np.float32))
            total += reward
            assert not truncated
    assert total == pytest.approx(info["sheet"]["score"]) and total > 95
