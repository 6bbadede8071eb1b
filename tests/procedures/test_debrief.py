import re
from pathlib import Path

import pytest
from commands import assert_one_line, result_of
from operating import AXIS, drag, only

from sofa_plugin.viewer.practice import Practice

pytestmark = pytest.mark.slow


def test_each_attempt_gets_a_page_with_its_faults_and_the_progress_so_far(surreal, tmp_path):
    with only("incision", scripted=False, pace=0.4) as simulation:
        simulation.attachment.change(out=tmp_path)
        (tmp_path / "attempt-000.json").write_text("damaged")
        practice = Practice(simulation)
        for steps in (8, 100):
            simulation.reset()
            drag(simulation, 7 * AXIS, 1.5 * AXIS, steps)
            drag(simulation, 1.5 * AXIS, 1.5 * AXIS, 5)
            practice.after_step()
            practice.before_reset()
    stab, careful = (Path(attempt["debrief"]).read_text() for attempt in practice.attempts)
    assert "The wound leaks" in stab and "Push the knife in slowly" in stab and "not validated" in stab
    assert "The wound leaks" not in careful and "http" not in careful
    assert stab.count("data:image/jpeg") == len(practice.attempts[0]["score"]["faults"]) + 1
    scores = [f"{attempt['score']['score']:.0f}" for attempt in practice.attempts]
    assert re.findall(r"<title>attempt-\d+: (\d+)", careful) == scores and int(scores[0]) <= 40 < 90 < int(scores[1])

    assert_one_line(surreal("debrief", "attempt-001.json"), "--overwrite")
    result = result_of(surreal("debrief", "attempt-001.json", "--overwrite", "--json"))
    assert (
        result["score"] == practice.attempts[0]["score"]
        and (tmp_path / result["page"]).read_text().count("<circle") == 1
    )


def test_guides_are_in_the_viewport_alone_and_can_be_turned_off():
    with only("caps", scripted=False) as simulation:
        simulation.resize((640, 360))
        simulation.attachment.change(overlay=True)
        guided = simulation.draw()
        simulation.send("key j")
        plain = simulation.draw()
    assert (guided.shown != guided.stylized)[:, 265:].any() and (plain.shown == plain.stylized)[:, 265:].all()
    assert (guided.raw == plain.raw).all()
