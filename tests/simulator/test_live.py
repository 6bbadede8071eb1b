"""The controller, on the embedded host and, where it can be imported, on SofaPython3."""

import ctypes
import gc
import subprocess
import sys
import weakref
from importlib.util import find_spec

import av
import cv2
import numpy as np
import pytest
from commands import manifest_of
from images import psnr
from stage import add_beam, add_square, simulate

import sofa_plugin
import surreal_native as sn
from sofa_plugin import installation
from sofa_plugin.display import keys
from sofa_plugin.simulator.host import host as embedded_host
from sofa_plugin.viewer.frame_rate import WINDOW, FrameRateControl

needs_sofapython3 = pytest.mark.skipif(not find_spec("SofaRuntime"), reason="needs SofaPython3")
OUTSIDE_THE_PANEL = np.s_[:, 260:]


@pytest.fixture(params=["embedded", pytest.param("sofapython3", marks=needs_sofapython3)])
def host(request):
    return request.param


def scene(root):
    add_beam(root, color=[0.3, 0.4, 0.9, 1])
    add_square(root, "skin", (0, 0, -2), 4, (120, 90, 60))


@pytest.fixture
def live(host, tmp_path):
    with simulate(scene, (480, 270), host=host, out=tmp_path, smoothing=0) as simulation:
        yield simulation


def shown(simulation):
    frame = simulation.draw()
    assert np.array_equal(simulation.read_viewport(), frame.shown)
    return frame


def test_the_frame_shown_is_the_current_one(live):
    for frame in live.frames(3):
        assert np.array_equal(
            live.read_viewport(), sn.Stylizer("cataract", {1: "skin", 2: "iris"})(frame.raw, frame.labels)
        )


def test_settings_are_data_that_can_be_edited(live, tmp_path):
    controller = live.root.SurrealController
    assert (controller.style.value, controller.alpha.value, controller.depth.value) == ("auto", "1", 4)
    sn.Style.load("cataract").save(tmp_path / "my own.style")
    edits = {
        "style": str(tmp_path / "my own.style"),
        "weights": "case5316=2, case5013",
        "alpha": "iris=0.5",
        "depth": 2,
    }
    for name, value in {**edits, "degrade": "light=0.5", "restore": True, "classes": "/skin=sclera"}.items():
        controller.findData(name).value = value
    frame = shown(live)
    stylizer = sn.Stylizer("cataract", {1: "sclera", 2: "iris"}, {"iris": 0.5}, 2, {"case5316": 2, "case5013": 1})
    assert np.array_equal(frame.shown, sn.restore(sn.Degradation(0.5)(stylizer(frame.raw, frame.labels))))

    controller.classes.value = controller.degrade.value = ""
    live.attachment.change(alpha=0.25)
    assert controller.alpha.value == "0.25"
    live.draw()
    assert (live.settings.classes, live.settings.degrade, live.settings.alpha) == ({}, None, 0.25)


def test_other_components_can_link_to_the_visibility(live):
    camera = live.root.addObject(
        "InteractiveCamera", zoomSpeed="@/SurrealController.sharpness", position=[0, 0, 1], lookAt=[0, 0, 0]
    )
    frame = live.draw()
    assert camera.zoomSpeed.value == frame.visibility.sharpness > 0
    outputs = [live.root.SurrealController.findData(name).value for name in ("visibility", "naturalness", "contrast")]
    assert outputs == [frame.visibility.score, frame.visibility.naturalness, frame.visibility.contrast]


def test_scripts_get_each_frame(live):
    seen = []
    live.attachment.subscribe(seen.append)
    assert live.labels and seen == []
    assert list(live.frames(3)) == seen


def test_the_views(live):
    images = {}
    for key, view in zip("123456", ("stylized", "raw", "split", "labels", "depth", "restored")):
        live.send(f"key {key}")
        frame = shown(live)
        images[view] = frame.shown
        assert live.root.SurrealController.view.value == view
    assert all(np.array_equal(images[name], getattr(frame, name)) for name in ("stylized", "raw", "restored"))
    assert np.array_equal(images["split"][:, :240], frame.raw[:, :240])
    assert np.array_equal(images["split"][:, 241:], frame.stylized[:, 241:])
    assert len(np.unique(images["labels"].reshape(-1, 3), axis=0)) == 3
    near, far = (images["depth"][frame.labels == label].mean(0) for label in (2, 1))
    assert near[0] > near[2] and far[2] > far[0] and not images["depth"][frame.labels == 0].any()
    live.send("key w")
    assert live.settings.view == "stylized"


def test_the_overlay_covers_a_corner_and_stays_out_of_screenshots(live, tmp_path):
    live.send("key I")
    frame = shown(live)
    assert np.array_equal(frame.shown[OUTSIDE_THE_PANEL], frame.stylized[OUTSIDE_THE_PANEL])
    covered = (frame.shown != frame.stylized).any(2).sum()
    live.send("key H")
    with_help = shown(live).shown
    assert covered > 0 and (with_help != frame.stylized).any() and (with_help != frame.shown).any(2).sum() > covered / 5
    live.send("key 6")  # a screenshot is of what was shown, not of what will be
    for name in ("screenshot-001.png", "screenshot-002.png"):
        live.send("key P")
        assert np.array_equal(cv2.imread(str(tmp_path / name), cv2.IMREAD_COLOR_RGB), frame.stylized)
    live.resize((5, 3))
    assert shown(live).shown.shape == (3, 5, 3)


def test_keys_cycle_blend_and_weaken_the_style(cataract):
    def after(presses, **settings):
        current = sofa_plugin.Settings(**settings)
        for key in presses:
            current = current.updated(**keys.changes_for(key, current, cataract))
        return current

    assert [after("N" * count).weights for count in (1, 4, 5)] == [{"case5013": 1}, {"case_53153": 1}, None]
    assert after("NMMM").weights == {"case5013": 0.25, "case5014": 0.75}
    assert after("NMMMM").weights == after("NMN").weights == {"case5014": 1}
    assert after("NNNNMM").weights == {"case_53153": 0.5, "case5013": 0.5}
    assert (after("DDD").alpha, after("UU").alpha, after("D", alpha={"iris": 0}).alpha["*"]) == (0.7, 1, 0.9)


def decoded(path):
    with av.open(path) as video:
        return [(frame.time, frame.to_ndarray(format="rgb24")) for frame in video.decode(video=0)]


def test_live_recordings_skip_pauses_and_the_overlay_and_never_overwrite(live, tmp_path):
    live.attachment.change(overlay=True)
    live.send("key C")
    frames = [*live.frames(2), live.draw(), live.draw(), *live.frames(1)]
    live.resize((320, 200))
    list(live.frames(2))
    live.reset()
    live.root.SurrealController.recordOverlay.value = True
    last = next(live.frames(1))
    live.close()

    manifests = [manifest_of(folder) for folder in sorted(tmp_path.iterdir())]
    assert [(m["frames"], m["size"][0], m["finished"]) for m in manifests] == [
        (3, 480, True),
        (2, 320, True),
        (1, 320, True),
    ]
    video = decoded(tmp_path / "take-001/stylized.mp4")
    assert [time for time, _ in video] == pytest.approx([0, 0.03, 0.07])  # the scene steps by 0.01
    assert psnr(video[-1][1], frames[-1].stylized) > 33 > psnr(video[-1][1], frames[-1].shown)
    assert not (tmp_path / "take-001/viewport.mp4").exists()
    with_overlay = decoded(tmp_path / "take-003/viewport.mp4")[0][1]
    assert psnr(with_overlay, last.shown) > psnr(with_overlay, last.stylized) + 5


@pytest.mark.parametrize(("ending", "status"), [("", 0), ("; import signal; signal.raise_signal(15)", -15)])
def test_a_recording_is_closed_when_the_process_exits(host, tmp_path, ending, status):
    code = (
        f"from sofa_plugin import *; s = Simulation('cataract', (64, 36), host={host!r}, record=True); [*s.frames(3)]"
    )
    assert subprocess.run([sys.executable, "-c", code + ending], cwd=tmp_path).returncode == status
    manifest = manifest_of(tmp_path / "out/live/take-001")
    assert (manifest["finished"], manifest["frames"]) == (True, 3)


def test_a_recording_that_cannot_be_written_is_switched_off(live, tmp_path):
    (tmp_path / "file").touch()
    live.attachment.change(record=True, out=tmp_path / "file")
    with pytest.raises(OSError):
        live.draw()
    assert not live.root.SurrealController.record.value
    assert "recording stopped" in live.attachment.sinks.viewport.overlay.notice
    shown(live)


@pytest.mark.parametrize("fault", ["data", "subscriber"])
def test_an_error_shows_the_raw_frame_with_a_message_and_fails_the_run(live, fault):
    raw, broken = live.draw().raw, [True]
    if fault == "data":
        live.root.SurrealController.alpha.value = "much"
    else:
        live.attachment.subscribe(lambda frame: broken and 1 / 0)
    with pytest.raises((sn.InputError, ZeroDivisionError), match=r"alpha: expected a number|by zero"):
        live.draw()
    viewport = live.read_viewport()
    assert np.array_equal(viewport[OUTSIDE_THE_PANEL], raw[OUTSIDE_THE_PANEL])
    assert (viewport[:40, :260, 0] > 200).sum() > 50  # red text
    live.root.SurrealController.alpha.value, broken[:] = "1", []
    assert np.array_equal(shown(live).shown, live.attachment.frame.stylized)


def test_a_typo_blocks_neither_other_edits_nor_the_recording(live, tmp_path):
    live.attachment.change(record=True)
    list(live.frames(2))
    live.root.SurrealController.view.value, live.root.SurrealController.alpha.value = "splt", "0.5"
    with pytest.raises(sn.InputError, match="splt"):
        next(live.frames(1))
    live.attachment.change(view="auto", record=False)
    live.draw()
    manifest = manifest_of(tmp_path / "take-001")
    assert (manifest["frames"], manifest["settings"]["alpha"]) == (3, 1)
    assert manifest["setting_changes"] == [{"frame": 2, "alpha": 0.5}]


@pytest.mark.parametrize(
    "mistake", [{"record": "no"}, {"out": None}, {"save": ["lables"]}, {"view": "x"}, {"shrink": 0}]
)
def test_a_mistaken_change_is_refused_at_once(mistake):
    with simulate(scene) as simulation, pytest.raises(sn.InputError):
        simulation.attachment.change(**mistake)


def test_an_error_is_logged_once_and_with_its_place():
    with simulate(scene) as simulation:
        simulation.attachment.log.logging = True
        simulation.attachment.subscribe(lambda frame: int(f"at {frame.time}"))
        with pytest.warns(sn.SurrealWarning, match=r"test_live\.py, line") as caught:
            for _ in range(3):
                simulation.step()
                simulation._scene.draw()
    assert len(caught) == 1


def test_a_closed_scene_frees_its_attachment(host):
    with simulate(scene, host=host) as simulation:
        simulation.draw()
        attachment = weakref.ref(simulation.attachment)
    del simulation
    gc.collect()
    assert attachment() is None


def test_keeping_up_never_shrinks_a_recording(live):
    live.attachment.change(backend="cpu")
    full = live.draw().stylized
    live.attachment.maker.downscale = 3
    assert not np.array_equal(live.draw().stylized, full)
    live.root.SurrealController.record.value = True
    assert np.array_equal(live.draw().stylized, full)


def test_a_callbacks_exception_fails_the_run(live):
    sofa_plugin.on_step(live.root, lambda time: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        list(live.frames(2))


def test_a_scene_hears_of_resets_and_the_pointer(live):
    heard = []
    sofa_plugin.on_reset(live.root, lambda: heard.append("reset"))
    sofa_plugin.on_pointer(live.root, heard.append)
    camera = live.draw().camera
    live.reset()
    live.send(sofa_plugin.Pointer(*camera.ray(100, 50), True).to_event())
    assert heard[0] == "reset" and heard[1].pressed
    assert camera.project(heard[1].origin + 7 * heard[1].direction) == pytest.approx([100, 50])


def test_nodes_come_and_go(live):
    live.draw()
    late = live.root.addChild("Late")
    add_square(late, "pupil", (0, 2, 1))
    if hasattr(late, "init"):  # the embedded host does that itself
        late.init()
    live.step()
    assert live.draw().labels.max() == 3
    live.root.removeChild(live.root.getChild("Iris"))
    assert np.unique(live.draw().labels).tolist() == [0, 1, 3]


def test_a_multisampled_target(host):
    with simulate(scene, host=host, samples=4) as smooth, simulate(scene, host=host) as plain:
        frame, reference = shown(smooth), plain.draw()
    assert np.array_equal(frame.labels, reference.labels)
    assert 0 < (frame.raw != reference.raw).any(2).mean() < 0.05


@pytest.mark.parametrize("samples", [0, 4])
def test_a_viewport_that_is_part_of_the_target(samples):
    target = embedded_host().Scene(61, 47, [], samples=samples, border=9)
    target.build(lambda root: (root.addObject("InteractiveCamera", position=[0, 0, 10], lookAt=[0, 0, 0]), scene(root)))
    attachment = sofa_plugin.attach(target.root(), overlay=False, degrade={"haze": 0.5})
    target.init()
    target.use_camera(target.cameras()[0], False)
    target.draw()
    pixels = target.read_pixels()
    target.close()
    with simulate(scene, (61, 47), samples=samples) as whole:
        assert np.array_equal(attachment.frame.labels, whole.draw().labels)
    assert attachment.frame.stylized.all()
    assert np.array_equal(pixels, np.pad(attachment.frame.stylized, ((9, 9), (9, 9), (0, 0))))


def test_opengl_state_is_left_as_found():
    # Bindings, the program, the viewport, switches, masks, pixel transfer, matrices and the depths of the stacks.
    names = [
        0x8CA6,
        0x8CAA,
        0x8CA7,
        0x8B8D,
        0x8069,
        0x84E0,
        0x8894,
        0x88ED,
        0x0BA2,
        0x0C01,
        0x0C02,
        0x0B71,
        0x0BE2,
        0x0C11,
    ]
    names += [0x0B50, 0x0B44, 0x0B72, 0x0C23, 0x0D05, 0x0CF5, 0x0D02, 0x0BA0, 0x0BA6, 0x0BA7, 0x0BB0, 0x0BB1, 0x0BA3]

    def state_after_a_draw(capturing):
        def read(time):
            gl, values = ctypes.CDLL("libGL.so.1"), np.zeros((len(names), 16))
            for name, row in zip(names, values):
                gl.glGetDoublev(name, row.ctypes.data_as(ctypes.c_void_p))
            states.append([gl.glGetError(), *values.ravel()])

        states = []
        with simulate(scene) as simulation:
            sofa_plugin.on_step(simulation.root, read)
            simulation.root.SurrealCapture.enable = capturing
            simulation._scene.draw()
            simulation.step()
        return states[0]

    assert state_after_a_draw(True) == state_after_a_draw(False)


def test_a_host_that_never_draws_is_told():
    batch = embedded_host().Scene(8, 8, [])
    batch.build(lambda root: (scene(root), sofa_plugin.attach(root)))
    batch.init()
    with pytest.warns(sn.SurrealWarning, match="batch mode") as caught:
        batch.advance(1.5)
        batch.close()
    assert len(caught) == 1


def test_a_wrapper_includes_an_unchanged_scene(host, tmp_path):
    (tmp_path / "their.scn").write_text(
        '<Node dt="0.004" gravity="0 0 -3"><FreeMotionAnimationLoop name="loop"/>'
        '<MeshOBJLoader name="loader" filename="shape.obj"/>'
        '<Node name="Iris"><OglModel src="@../loader"/></Node></Node>'
    )
    (tmp_path / "shape.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with simulate(lambda root: sofa_plugin.include(root, tmp_path / "their.scn"), host=host, fps=25) as simulation:
        assert list(simulation.frames(2))[-1].labels.any()
        assert (simulation.dt, list(simulation.root.gravity.value)) == (0.004, [0, 0, -3])
        assert simulation.root.getObject("loop") is not None


def test_another_version_of_sofa_is_refused(tmp_path):
    (tmp_path / "maps").write_text("7f00-7f01 r-xp 0 fd:00 1  /opt/sofa/lib/libSofa.Core.so.24.06.00\n")
    with pytest.raises(sn.UnavailableError, match=r"built for SOFA 2.*but SOFA 24\.06\.00 is running"):
        installation.require_same_sofa(tmp_path / "maps")


def test_shrinking_keeps_the_look_the_detail_and_unstyled_pixels():
    with sofa_plugin.Simulation(
        "cataract", (961, 541), alpha={"instrument": 0}, smoothing=0, optics=None, backend="cpu"
    ) as simulation:
        full = simulation.draw()
        simulation.attachment.change(shrink=2)
        fast = simulation.draw().stylized
    assert 28 < psnr(fast, full.stylized) < 50
    assert np.array_equal(fast[full.labels == 1], full.raw[full.labels == 1])
    plainly = cv2.resize(cv2.resize(fast, (481, 271), interpolation=cv2.INTER_AREA), (961, 541))
    assert sn.luo_visibility(fast).sharpness > 1.2 * sn.luo_visibility(plainly).sharpness


@pytest.mark.parametrize(
    ("rest", "stylizing", "min_fps", "expected"),
    [(20, 15, 20, 1), (30, 30, 20, 2), (30, 120, 20, 3), (200, 15, 20, 1), (99, 99, 0, 1)],
)
def test_the_frame_rate_settles(rest, stylizing, min_fps, expected):
    control, shrinks = FrameRateControl(min_fps), [1]
    for _ in range(8 * WINDOW):
        cost = stylizing / shrinks[-1] ** 2 / 1000
        shrinks.append(control.downscale(shrinks[-1], rest / 1000 + cost, cost))
    assert set(shrinks[3 * WINDOW :]) == {expected}
    control.forget()  # the window is made small
    for _ in range(4 * WINDOW):
        shrinks.append(control.downscale(shrinks[-1], 0.005, 0.002))
    assert shrinks[-1] == 1
