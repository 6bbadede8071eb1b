"""Which GPU does the work. The emulator has two, and each faults on the other's memory."""

import gc
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import emulation
import numpy as np
import pytest
from images import CLASSES, image
from test_arrays import Tensor, emulated, operations  # noqa: F401

import surreal_native as sn
from sofa_plugin.experiments.workers import Workers
from surreal_native.backend import choice as backend
from surreal_native.backend import cuda

FRAME, LABELS = image(11, 13)


def on_second(*arrays):
    return [cuda.call_on(1, partial(sn.to_device, array)) for array in arrays]


@pytest.mark.parametrize("name", operations(None))
def test_work_follows_its_input(cataract, emulated, name):  # noqa: F811
    call = operations(cataract)[name]
    result = call(*on_second(FRAME // 2, LABELS))
    assert result.__dlpack_device__() == (2, 1) and cuda.core().current_device() == 0
    assert np.array_equal(result, call(FRAME // 2, LABELS))


def test_scores_styles_and_other_libraries_arrays_follow_too(emulated):  # noqa: F811
    assert sn.visibility_by_class(*on_second(FRAME, LABELS), CLASSES) == sn.visibility_by_class(FRAME, LABELS, CLASSES)
    assert sn.Style.fit(on_second(FRAME), rank=None).digest == sn.Style.fit([FRAME], rank=None).digest
    gc.collect()
    emulated.opened = 0
    result = sn.restore(Tensor(FRAME // 3, (2, 1))).values
    assert result.__dlpack_device__() == (2, 1) and emulated.opened == 0b10


def test_without_an_input_on_a_gpu_the_current_one_counts_and_no_other_is_opened(cataract, emulated):  # noqa: F811
    expected = sn.Stylizer(cataract, CLASSES, 0.5, depth=1)(FRAME, LABELS)
    gc.collect()
    emulated.opened = 0
    stylizer = cuda.call_on(1, lambda: sn.Stylizer(cataract, CLASSES, 0.5, depth=1, smoothing=0))
    with ThreadPoolExecutor() as other_thread:
        for _ in range(3):  # the third is a replay
            assert np.array_equal(other_thread.submit(stylizer, FRAME, LABELS).result(), expected)
    stylizer.weights, stylizer.classes = "case5013", {1: "iris"}
    del stylizer
    assert emulated.opened == 0b10


def test_a_gpu_that_cannot_be_opened_leaves_the_callers_current(emulated):  # noqa: F811
    def attempt():
        with pytest.raises(sn.UnavailableError):
            sn.restore(Tensor(FRAME, (2, 0)))
        return cuda.core().current_device()

    emulated.refuse_devices = 0b01
    assert cuda.call_on(1, attempt) == 1


@pytest.mark.long
def test_a_worker_that_cannot_open_its_gpu_says_so(monkeypatch):
    monkeypatch.setenv(backend.KEEP_TO_GPU, "1")
    with emulation.in_use(checked=False) as controls:
        controls.refuse_devices = 0b11
        with pytest.raises(sn.UnavailableError, match="this worker cannot use its GPU"):
            sn.Restorer()
        assert sn.Restorer(backend="cpu").backend == "cpu"


@pytest.mark.parametrize(("visible", "expected"), [(None, ["0", "1", "0"]), ("5, GPU-a1", ["5", "GPU-a1", "5"])])
def test_workers_take_the_gpus_in_turn(emulated, monkeypatch, visible, expected):  # noqa: F811
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    with Workers(3, None, 3) as pool:
        results = pool.map(lambda _: [os.environ[x] for x in ("CUDA_VISIBLE_DEVICES", backend.KEEP_TO_GPU)], range(3))
        assert sorted(results) == [(slot, [name, "1"]) for slot, name in enumerate(expected)]
