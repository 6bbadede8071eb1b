"""What only a real GPU can show; gpu.py runs it. With --brief, it only runs each stage, for compute-sanitizer."""

import os
import sys
import traceback
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

import surreal_native as sn
from surreal_native import self_test

SIZES = [(1, 1), (37, 5), (131, 257), (367, 641), (1080, 1920)]


def stages_match_the_reference_and_repeat() -> None:
    faults = []
    for size in SIZES:
        for check in self_test.checks(*size, "python"):
            error = self_test.error_of(check, "cuda", "python")
            print(f"{size[1]}×{size[0]} {check.name}: off by {error:.2g}, of {check.tolerance:.2g} allowed")
            first = check.run("cuda")
            repeats = all(np.array_equal(check.run("cuda"), first) for _ in range(5))
            if not (error <= check.tolerance and repeats):
                faults.append((size, check.name, error, repeats))
    assert not faults, faults


def auto_picks_the_gpu() -> None:
    assert sn.backends()[0] == "cuda"


def stylizer() -> sn.Stylizer:
    return sn.Stylizer(self_test.sample_style("cuda"), self_test.CLASSES, smoothing=0, backend="cuda")


def torch_tensors_keep_their_streams_order() -> None:
    import torch

    (frame, labels), stylize = self_test.sample(1080, 1920), stylizer()
    expected = stylize(frame, labels)
    source, ids = (torch.from_numpy(values).cuda() for values in (frame, labels))
    busy = torch.rand(8192, 8192, device="cuda")
    torch.cuda.synchronize()
    for stream in (torch.cuda.default_stream(), torch.cuda.Stream()):
        with torch.cuda.stream(stream):
            planes = torch.zeros((3, 1080, 1920), dtype=torch.uint8, device="cuda")
            busy @ busy  # the frame is ready only after this
            planes.copy_(source.permute(2, 0, 1))
            result: Any = stylize(planes.permute(1, 2, 0), ids.long())
            planes.zero_()
            busy @ busy
            late = result.clone()
            del result  # while the copy is still queued, its memory must not be used again
            sn.Degradation(light=0)(frame, backend="cuda")
            assert late.is_cuda and np.array_equal(late.cpu().numpy(), expected)


def cupy_arrays_come_back_as_such() -> None:
    if not find_spec("cupy"):
        return print("no CuPy: skipped")
    cupy, frame = import_module("cupy"), self_test.sample(131, 257)[0] // 3
    with cupy.cuda.Stream(non_blocking=True):
        result = sn.restore(cupy.asarray(frame)[::-1], backend="cuda")
        assert isinstance(result, cupy.ndarray)
        assert np.array_equal(result.get(), sn.restore(frame[::-1], backend="cuda"))


def full_memory_is_an_error_that_passes() -> None:
    import torch

    small, stylize = self_test.sample(131, 257), stylizer()
    expected, frame = stylize(*small), np.zeros((8192, 8192, 3), np.uint8)
    held = []
    try:
        while True:
            held.append(torch.empty(2**27, dtype=torch.uint8, device="cuda"))
    except torch.cuda.OutOfMemoryError:
        pass
    try:
        # The core's pool may keep 2 GiB, so one frame need not exhaust it.
        kept = [sn.to_device(frame) for _ in range(16)]
        raise AssertionError(f"{len(kept)} frames found room")
    except sn.OutOfMemoryError as error:
        print(error)
    finally:
        held.clear()
        torch.cuda.empty_cache()
    assert np.array_equal(stylize(*small), expected)


def a_forked_child_takes_the_cpu() -> None:
    if os.fork() == 0:
        os._exit(sn.backends() != ("cpu", "python") or sn.visibility(self_test.sample(50, 50)[0]).score <= 0)
    assert os.wait()[1] == 0


CHECKS: list[Callable[[], None]] = [
    stages_match_the_reference_and_repeat,
    auto_picks_the_gpu,
    torch_tensors_keep_their_streams_order,
    cupy_arrays_come_back_as_such,
    full_memory_is_an_error_that_passes,
    a_forked_child_takes_the_cpu,
]

if __name__ == "__main__":
    if "--brief" in sys.argv:
        for size in SIZES[:-1]:
            for operation in self_test.checks(*size, "cpu"):
                operation.run("cuda")
    else:
        failed = False
        for check in CHECKS:
            print(f"\n{check.__name__.replace('_', ' ')}")
            try:
                check()
            except Exception:
                traceback.print_exc()
                failed = True
        sys.exit(failed)
