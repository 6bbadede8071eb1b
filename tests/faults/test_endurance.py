"""Long runs hold no more than short ones."""

import json

import pytest
from commands import python

pytestmark = pytest.mark.long

START = "import json, sofa_plugin\nfrom holdings import holdings\n"


def test_a_long_recording(tmp_path):
    code = """
with sofa_plugin.Simulation("cataract", (320, 180), restore=True, overlay=True) as simulation:
    with sofa_plugin.Recorder(simulation, "take", ["labels"]) as recorder:
        held = []
        for frame in simulation.frames(10_000):
            recorder.write(frame)
            if recorder.count % 1000 == 0:
                held.append(holdings(simulation))
                simulation.reset()
print(json.dumps([held[0], held[-1]]))"""
    (early, before), (late, after) = json.loads(python(START + code, cwd=tmp_path, timeout=1200, TMPDIR=str(tmp_path)))
    print(f"{early:.1f} MB, then {late:.1f} MB")
    assert late < early + 8 and abs(after.pop("fd") - before.pop("fd")) <= 1 and after == before


def test_many_simulations_opened_and_closed(tmp_path):
    code = """
def run(count):
    for seed in range(count):
        with sofa_plugin.Simulation(["cataract", "organ"][seed % 2], (160, 90), seed, flow=True) as simulation:
            with sofa_plugin.Recorder(simulation, "take", overwrite=True) as recorder:
                for frame in simulation.frames_ahead(2):
                    recorder.write(frame)
print(json.dumps([run(count) or holdings() for count in (6, 200)]))"""
    (early, before), (late, after) = json.loads(python(START + code, cwd=tmp_path, timeout=1200, TMPDIR=str(tmp_path)))
    print(f"{early:.1f} MB, then {late:.1f} MB")
    assert after == before and late < early + 15
