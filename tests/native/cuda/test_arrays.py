"""Arrays that are on the GPU. benchmarks/gpu_checks.py tries torch's and CuPy's own, which need a real one."""

import ctypes
import gc
import sys
import types
import weakref

import emulation
import numpy as np
import pytest
from images import CLASSES, image

import surreal_native as sn
from surreal_native.backend import cuda

capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def relabel(capsule, device):
    (ctypes.c_int32 * 2).from_address(capsule_pointer(capsule, b"dltensor") + 8)[:] = device
    return capsule


class Tensor:
    """A host array that says it is on a GPU, which the emulator can read as if it were."""

    __module__ = "tensors"

    def __init__(self, values, device=(2, 0)):
        self.values, self.device = values, device
        self.shape = values.shape
        self.streams = []

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream):
        self.streams.append(stream)
        return relabel(self.values.__dlpack__(), self.device)


@pytest.fixture
def emulated(monkeypatch):
    monkeypatch.setitem(sys.modules, "tensors", types.SimpleNamespace(from_dlpack=Tensor))
    with emulation.in_use() as controls:
        yield controls


def operations(cataract):
    optics = sn.Optics(1, 3, 1, gain={"iris": 2})
    return {
        "stylize": lambda frame, labels: sn.Stylizer(cataract, CLASSES, depth=1)(frame, labels),
        "whole": lambda frame, labels: sn.Stylizer(cataract, depth=1).pair(frame, labels, frame, None)[1],
        "guided": lambda frame, labels: sn.guided_filter(frame, labels, 2, 1e-3),
        "photorealistic": lambda frame, _: sn.photorealistic(frame, sn.Degradation(0.5)(frame)),
        "optics": lambda frame, labels: optics(frame, depth=labels, focus=2, label_map=labels, classes=CLASSES),
        "restore": lambda frame, _: sn.restore(frame),
        "stereo": lambda frame, _: sn.disparity(frame, frame, 3, restore=True),
    }


@pytest.mark.parametrize("name", operations(None))
def test_what_goes_in_on_the_gpu_comes_out_there(cataract, gpu, name):
    frame, labels = image(21, 35)
    call = operations(cataract)[name]
    result, expected = call(sn.to_device(frame // 2), sn.to_device(labels)), call(frame // 2, labels)
    assert isinstance(result, cuda.core().DeviceArray) and isinstance(expected, np.ndarray)
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    assert np.array_equal(result, expected)


def test_measures_and_fits_take_arrays_on_the_gpu(gpu):
    frame, labels = image(50, 61)
    there = sn.to_device(frame), sn.to_device(labels)
    assert sn.visibility_by_class(*there, CLASSES) == sn.visibility_by_class(frame, labels, CLASSES)
    assert sn.match_stereo(there[0], there[0], 2).density == sn.match_stereo(frame, frame, 2).density
    means = [sn.Style.fit([given], rank=None).statistics["*"][0].means for given in (there[0], frame)]
    assert np.array_equal(*means)


def test_an_image_larger_than_the_staging_ring_arrives_whole(gpu):
    values = np.random.default_rng(0).random((2001, 2500))
    assert np.array_equal(sn.to_device(values), values)


def test_another_librarys_array_is_read_in_place_on_our_stream(emulated):
    frame = image(90, 130)[0]
    given, moved = Tensor(frame), emulated.uploaded + emulated.downloaded
    result = sn.Degradation(light=0.5)(given)
    assert emulated.uploaded + emulated.downloaded == moved
    assert len(given.streams) == 1 and given.streams[0] > 2  # 1 and 2 are the default streams
    expected = sn.Degradation(light=0.5)(frame.copy(), backend="cpu")
    frame[:] = 0  # the emulator works as late as it may
    assert isinstance(result, Tensor) and np.array_equal(result.values, expected)


def test_it_is_given_back(emulated):
    frame = image(9, 9)[0]
    alive = weakref.ref(frame)
    sn.visibility(Tensor(frame))
    del frame
    assert alive() is None


@pytest.mark.parametrize("dtype", ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"])
def test_any_type_and_any_strides(emulated, dtype):
    frame, labels = image(19, 23)
    planes, values = (
        frame.transpose(2, 0, 1).copy().transpose(1, 2, 0),
        labels.T.astype(dtype).repeat(2, 0).T[::-1, ::2],
    )
    assert np.array_equal(sn.to_device(Tensor(values)), values)
    if dtype[0] == "f":
        assert np.array_equal(
            sn.guided_filter(Tensor(planes), Tensor(values), 1, 1).values, sn.guided_filter(frame, values, 1, 1)
        )
    else:
        assert sn.visibility(Tensor(planes), Tensor(values)) == sn.visibility(frame, values)


def test_torch_understands_what_is_lent_and_its_memory_is_not_reused_at_once(emulated):
    import torch

    array = sn.to_device(np.zeros((5, 7, 3), np.float32))
    tensor = torch.from_dlpack(relabel(array.__dlpack__(stream=1, max_version=(1, 0)), (1, 0)))
    assert (tensor.shape, tensor.stride(), tensor.dtype) == ((5, 7, 3), (21, 3, 1), torch.float32)
    gc.collect()
    used = emulated.memory_used
    del array, tensor
    assert emulated.memory_used == used
    for _ in range(40):
        sn.to_device(np.zeros((4096, 4096), np.uint8)).__dlpack__()
    assert emulated.memory_used < used + 300 * 2**20


def test_mistakes_are_named(emulated):
    import torch

    frame = image(9, 9)[0]
    for call, says in [
        (lambda: sn.restore(Tensor(frame), backend="cpu"), "on the GPU"),
        (lambda: sn.disparity(Tensor(frame), Tensor(frame, (2, 1)), 2), "different GPUs"),
        (lambda: sn.restore(Tensor(frame / 255)), "float64"),
        (lambda: sn.restore(Tensor(torch.zeros(9, 9, 3, dtype=torch.bfloat16))), "type of number"),
        (lambda: sn.restore(Tensor(torch.zeros(9, 9, 3, requires_grad=True))), "detach"),
        (lambda: sn.restore(Tensor(torch.zeros(1, dtype=torch.uint8).expand(9000, 9000, 3))), "pixels"),
        (lambda: sn.to_device(np.zeros(3)), "shape"),
    ]:
        with pytest.raises(sn.InputError, match=says):
            call()
