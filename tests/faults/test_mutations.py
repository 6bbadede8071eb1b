"""A file that has been corrupt gives a result or a clear error, and leads nowhere outside its folder."""

import itertools
import json
import shutil
import sys
import warnings
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
import safetensors
import safetensors.numpy
from images import CLASSES, image

import sofa_plugin
import surreal_native as sn
from sofa_plugin import cli
from sofa_plugin.datasets.folder import files_of, subfolders, summaries_of
from sofa_plugin.io.folder import OutputFolder
from sofa_plugin.io.images import write_image
from sofa_plugin.recording.folder import RecordingFolder

pytestmark = pytest.mark.slow

DATA = Path(__file__).parents[1] / "data"
STRANGE = [
    None,
    True,
    -1,
    0,
    1.5,
    10**30,
    float("nan"),
    "",
    "../outside",
    [],
    ["../outside"],
    [[]],
    {},
    {"../outside": [1]},
]
GONE = object()
watched = []


def audit(event, arguments):
    if watched and event in ("open", "os.remove", "os.rename", "os.listdir", "os.scandir", "os.mkdir"):
        watched[-1] += [str(x) for x in arguments[:2] if isinstance(x, str | Path) and "outside" in Path(x).parts]


sys.addaudithook(audit)


@contextmanager
def calmly():
    watched.append([])
    try:
        with warnings.catch_warnings(), suppress(sn.SurrealError, OSError):
            warnings.simplefilter("ignore")
            yield
    finally:
        assert not watched.pop()


def places(value, path=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value[:2]) if isinstance(value, list) else ()
    for key, item in inner:
        yield (*path, key)
        yield from places(item, (*path, key))


def mutations(original, each):
    """Every place, each with some of the strange values."""
    rng, options = np.random.default_rng(0), [*STRANGE, GONE]
    for *parents, key in places(original):
        for index in rng.permutation(len(options))[:each]:
            holder = mutant = json.loads(json.dumps(original))
            for parent in parents:
                holder = holder[parent]
            holder.pop(key) if options[index] is GONE else holder.__setitem__(key, options[index])
            print(*parents, key, "=", options[index])
            yield mutant


def use_style(path):
    with calmly():
        style = sn.Style.load(path)
        frame, labels = image(9, 12)
        assert sn.Stylizer(style, CLASSES, weights=sn.RandomBlend())(frame, labels).shape == frame.shape
        assert style.digest
        command("style", "info", path)


def command(*arguments):
    args = cli.parse(list(map(str, arguments)))
    args.module.show(args.module.run(args))


def test_styles(long, tmp_path):
    content, path, rng = (DATA / "version1.style").read_bytes(), tmp_path / "a.style", np.random.default_rng(0)
    tensors = safetensors.numpy.load(content)
    with safetensors.safe_open(DATA / "version1.style", "numpy") as file:
        metadata = json.loads(file.metadata()["surreal_style"])
    for mutant in mutations(metadata, 15):
        safetensors.numpy.save_file(tensors, path, {"surreal_style": json.dumps(mutant)})
        use_style(path)
    for name in list(tensors)[:: 1 if long else 5]:
        for change in (np.zeros_like, np.negative, np.transpose, lambda x: x * 1e37, lambda x: x > 0, lambda x: x[:0]):
            with np.errstate(all="ignore"):
                mutant = tensors | {name: np.ascontiguousarray(change(tensors[name]))}
            safetensors.numpy.save_file(mutant, path, {"surreal_style": json.dumps(metadata)})
            use_style(path)
    for _ in range(1000 if long else 60):
        corrupt = np.frombuffer(content, np.uint8).copy()
        corrupt[rng.integers(0, rng.choice([8, 3000, len(corrupt)]), 3)] = rng.integers(0, 256, 3)
        path.write_bytes(corrupt.tobytes())
        use_style(path)


def test_a_recordings_manifest(long, tmp_path, monkeypatch):
    monkeypatch.setattr("sofa_plugin.processing.report.plot", lambda *_: None)  # which takes most of the time
    folder, out = tmp_path / "take", ["--out", tmp_path / "out", "--overwrite"]
    look = {"optics": {"blur": 1}, "degrade": {"light": 0.5}, "weights": {"case5013": 1}, "groups": ["/Instrument"]}
    with (
        sofa_plugin.Simulation("organ", (24, 16), stereo=2, **look) as simulation,
        sofa_plugin.Recorder(simulation, folder, ["raw", "labels"]) as recorder,
    ):
        recorder.write(simulation.draw())
    manifest = json.loads((folder / "manifest.json").read_text())
    outside = manifest | {
        "settings": manifest["settings"] | {"style": shutil.copy(DATA / "version1.style", str(tmp_path / "outside"))}
    }
    for mutant in itertools.chain([outside], mutations(manifest, 15 if long else 1)):
        (folder / "manifest.json").write_text(json.dumps(mutant))
        with calmly():
            for frame in sofa_plugin.Recording(folder):
                assert frame.stylized.ndim == 3 and frame.labels.any() and frame.camera.width and frame.time == 0
        for arguments in (["stylize", folder, *out], ["stereo", folder, *out], ["visibility", folder, "--by-class"]):
            with calmly():
                command(*arguments)
            shutil.rmtree(out[1], ignore_errors=True)
        with calmly():
            copy = shutil.copytree(folder, tmp_path / "copy", dirs_exist_ok=True)
            earlier = RecordingFolder(copy, [], [], overwrite=True)
            earlier.clear()
            earlier.release()


def test_the_list_of_earlier_results(tmp_path):
    write_image(tmp_path / "a.png", image()[0])
    (tmp_path / "outside").touch(), (tmp_path / "out").mkdir()
    for mutant in mutations({"command": "restore", "files": [str(tmp_path / "outside"), "metrics.csv"]}, 15):
        (tmp_path / "out/results.json").write_text(json.dumps(mutant))
        with calmly():
            command("restore", tmp_path / "a.png", "--out", tmp_path / "out", "--overwrite")
    assert (tmp_path / "outside").exists()


def test_a_data_sets_manifest(long, tmp_path):
    sofa_plugin.make_dataset(tmp_path, scene="organ", count=1, size=(24, 16), duration=0.1)
    for mutant in mutations(json.loads((tmp_path / "dataset.json").read_text()), 15 if long else 5):
        (tmp_path / "dataset.json").write_text(json.dumps(mutant))
        with calmly():
            assert all(frame["seed"] == 0 for frame in sofa_plugin.DataSet(tmp_path))
        with calmly(), OutputFolder(tmp_path) as output:
            output.remove([*summaries_of(tmp_path, mutant), *files_of(tmp_path, mutant, but={0})], subfolders(tmp_path))
