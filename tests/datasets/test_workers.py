import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from commands import result_of, wait_for

import sofa_plugin
import surreal_native as sn
from sofa_plugin import DataSet, make_dataset
from sofa_plugin.experiments.workers import Workers, cores

pytestmark = pytest.mark.slow

# Ray then binds to the loopback address alone, and reports to no one.
QUIET_RAY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
QUIET_RAY |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}


def files_of(folder):
    """But for the manifest, which names the `trouble` folder."""
    paths = [path for path in folder.rglob("*") if path.is_file() and path.name != "dataset.json"]
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def is_running(pid):
    status = Path(f"/proc/{pid}/status")
    return status.exists() and "zombie" not in status.read_text()


def test_three_workers_of_which_one_is_killed_write_what_one_does(ring_set, ring_recipe, tmp_path):
    (tmp_path / "kill-1").touch()
    outcome = make_dataset(tmp_path / "out", ring_recipe, workers=3, arguments={"trouble": str(tmp_path)})
    assert (outcome.frames, outcome.failed, (tmp_path / "kill-1").exists()) == (12, {}, False)
    assert files_of(tmp_path / "out") == files_of(ring_set)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_command_takes_its_workers_along_and_resumes(ring_set, ring_recipe, surreal, tmp_path, number):
    (hold := tmp_path / "hold-2").touch()
    arguments = ["dataset", ring_recipe, "--set", f"trouble={tmp_path}", "--out", tmp_path / "out", "--workers", "1"]
    with subprocess.Popen([sys.executable, "-m", "sofa_plugin", *arguments], stderr=subprocess.DEVNULL) as command:
        worker = wait_for(hold.read_text)
        with pytest.raises(sn.InputError, match="another run"):
            make_dataset(tmp_path / "out", ring_recipe)
        command.send_signal(number)
    wait_for(lambda: not is_running(worker))
    unfinished = DataSet(tmp_path / "out")
    assert (len(unfinished), unfinished.manifest["finished"]) == (6, False)
    hold.unlink()
    assert result_of(surreal(*arguments, "--json"))["resumed"] == 6
    assert files_of(tmp_path / "out") == files_of(ring_set)


def test_a_run_that_keeps_failing_is_reported_by_its_seed(ring_recipe, surreal, tmp_path):
    done = surreal("dataset", ring_recipe, "--set", "bad_seed=2", "--workers", 1)
    assert done.returncode == 1 and "Seed 2 keeps failing: ValueError: no such patient" in done.stdout
    frames = DataSet(tmp_path / "out/dataset")
    assert {frame["seed"] for frame in frames} == {0, 1, 3}
    assert (frames.manifest["finished"], list(frames.manifest["failed"])) == (False, ["2"])
    assert "Seed 2: ValueError" in (tmp_path / "out/dataset/report.html").read_text()


def test_only_what_is_missing_is_made_and_only_our_files_are_replaced(ring_set, ring_recipe, tmp_path):
    folder = shutil.copytree(ring_set, tmp_path / "out")
    next(folder.glob("masks/val/*")).unlink()
    assert make_dataset(folder, ring_recipe, workers=1).resumed == 9
    assert files_of(folder) == files_of(ring_set)
    with pytest.raises(sn.InputError, match="whose count differs"):
        make_dataset(folder, ring_recipe, count=4)
    with pytest.warns(sn.SurrealWarning, match="belongs to val"):
        assert make_dataset(folder, ring_recipe, count=2, estimate=True).patients == {"train": 2}
    (folder / "images/train/20240101_120000.png").touch()
    make_dataset(folder, ring_recipe, count=4, save=[], export=[], overwrite=True, workers=1)
    assert len(list(folder.glob("*/*/*"))) == 3 * 4 + 1 and (folder / "images/train/20240101_120000.png").exists()
    assert not any((folder / name).exists() for name in ("coco", "labels", "depth", "yolo.yaml"))


def test_someone_elses_images_are_in_the_way(ring_recipe, tmp_path):
    (tmp_path / "images").mkdir()
    with pytest.raises(sn.InputError, match="images exists"):
        make_dataset(tmp_path, ring_recipe)


@pytest.mark.parametrize("count", [1, 2])
def test_workers_share_the_cores(count):
    def threads(_):
        import cv2

        return (
            sn.thread_count(),
            int(os.environ["LP_NUM_THREADS"]),
            cv2.getNumThreads(),
            int(os.environ["OMP_NUM_THREADS"]),
        )

    with Workers(count, None, 2) as workers:
        assert [max(result) for _, result in workers.map(threads, range(2))] == [max(cores() // count, 1)] * 2


def test_a_full_disk_stops_the_work_at_once():
    with Workers(1, None, 1) as workers, pytest.raises(OSError, match="No space left"):
        list(workers.map(lambda _: Path("/dev/full").write_text("x"), range(3)))


@pytest.fixture
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("ray")
    (home / "ray_bootstrap_config.yaml").write_text("{}")  # without one, the head asks cloud providers where it is
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = (
        f"--head --block --node-ip-address 127.0.0.1 --port {port} --num-cpus 2 --num-gpus 0 --include-dashboard false"
    )
    command = [Path(sys.executable).with_name("ray"), "start", *options.split(), "--object-store-memory", "100000000"]
    environment = os.environ | QUIET_RAY | {"HOME": str(home), "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as head:
        assert any("Ray runtime started" in line for line in head.stdout)
        yield f"127.0.0.1:{port}"
        head.terminate()
        head.communicate()


@pytest.mark.long
def test_a_ray_cluster_writes_the_same_files_though_a_worker_is_killed(
    cluster, ring_set, ring_recipe, surreal, tmp_path
):
    (tmp_path / "kill-1").touch()
    done = surreal("dataset", ring_recipe, "--ray", cluster, "--set", f"trouble={tmp_path}", "--json", **QUIET_RAY)
    assert result_of(done)["frames"] == 12 and not (tmp_path / "kill-1").exists()
    assert files_of(tmp_path / "out/dataset") == files_of(ring_set)


def test_a_sweep_has_a_row_for_each_combination(ring_recipe):
    rows = sofa_plugin.sweep(
        {"degrade.light": [1, 0.5], "reach": [1, 2]},
        ring_recipe.with_suffix(".py"),
        seeds=[0, 5],
        frames=2,
        size=(160, 120),
        arguments={"bad_seed": 5},
        measure=lambda frame: {"tool": (frame.labels == 4).sum(), "brightness": frame.stylized.max()},
    )
    assert [tuple(row.values())[:3] for row in rows] == [(x, y, z) for x in (1, 0.5) for y in (1, 2) for z in (0, 5)]
    assert len({tuple(row) for row in rows}) == 1
    short, long, _, dim = rows[::2]
    assert long["tool"] == pytest.approx(2 * short["tool"], rel=0.05) and short["error"] is None
    assert dim["brightness"] == pytest.approx(long["brightness"] / 2, abs=1) and dim["visibility"] < long["visibility"]
    assert all("no such patient" in row["error"] and row["visibility"] is None for row in rows[1::2])


def test_a_sweep_that_cannot_work_says_why():
    with pytest.raises(sn.InputError, match="grade needs a list"):
        sofa_plugin.sweep({"grade": 3})
    with pytest.raises(sofa_plugin.SceneError, match="no argument 'grad'"):
        sofa_plugin.sweep({"grad": [3]})
