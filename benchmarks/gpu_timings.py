"""Each stage at 1920×1080 on the GPU, in milliseconds, beside the cpu back end and the PCA-KD stack; gpu.py runs it.

Every time is a whole call from Python, up to when the GPU has finished it.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from peers import pca_kd_stack
from timing import print_table, race

import surreal_native as sn
from surreal_native import self_test
from surreal_native.backend import cuda

HEIGHT, WIDTH = 1080, 1920


def finished(call: Callable[[], object]) -> Callable[[], object]:
    return lambda: (call(), cuda.core().synchronize())


def as_graph(call: Callable[[], object]) -> Callable[[], object]:
    torch.backends.cudnn.benchmark = True
    for _ in range(3):
        call()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        call()
    return lambda: (graph.replay(), torch.cuda.synchronize(), call)  # type: ignore[func-returns-value]


def rows() -> Iterator[list[object]]:
    frame = self_test.sample(HEIGHT, WIDTH)[0]
    y, x = np.indices((HEIGHT, WIDTH))
    labels = (np.hypot(y - HEIGHT / 2, x - WIDTH / 2) // 190).astype(np.uint8)  # six rings
    classes = {value: f"ring {value}" for value in range(6)}
    style = sn.Style.fit([self_test.sample(HEIGHT, WIDTH, 1)[0]], [labels], classes, rank=None, backend="cpu")
    right = frame[y, (x + 20 * labels.astype(int)) % WIDTH]  # each ring at its own depth, with occlusions
    floats = frame.astype(np.float32) / 255

    def taking_backend(call: Callable[..., object], **settings: Any) -> Callable[[sn.Backend], Callable[..., object]]:
        return lambda backend: partial(call, **settings, backend=backend)

    stages: dict[str, tuple[Callable[[sn.Backend], Callable[..., object]], list[Any], object]] = {
        "`Stylizer`": (lambda b: sn.Stylizer(style, classes, backend=b), [frame, labels], "1.0, and 1.7 from NumPy"),
        "Colour guided filter": (
            taking_backend(sn.guided_filter, radius=8, eps=1e-4),
            [floats, floats[::-1].copy()],
            0.3,
        ),
        "`visibility`": (taking_backend(sn.visibility), [frame], 0.2),
        "`Restorer`": (lambda b: sn.Restorer(backend=b), [frame // 3], 1.5),
        "`disparity`, 128": (taking_backend(sn.disparity, max_disparity=127), [frame, right], 15),
        "`Optics`": (taking_backend(sn.Optics(0.7, 0, 0.5, 0.3, 2)), [frame], ""),
    }
    for name, (make, arrays, goal) in stages.items():
        contenders: dict[str, Callable[[], object]] = {
            "device": finished(partial(make("cuda"), *map(sn.to_device, arrays))),
            "torch": partial(make("cuda"), *(torch.from_numpy(values).cuda() for values in arrays)),
            "numpy": partial(make("cuda"), *arrays),
            "cpu": partial(make("cpu"), *arrays),
        }
        if name == "`Stylizer`":
            contenders["peer"] = as_graph(pca_kd_stack(WIDTH, HEIGHT, "float16", "cuda"))
        yield [name, goal, *[*race(contenders).values(), ""][:5]]


if __name__ == "__main__":
    print(f"{cuda.core().device_name()}; {sn.thread_count()} threads; PyTorch {torch.__version__}")
    header = ["Stage", "Goal on an H100", "On the device", "torch to torch", "NumPy to NumPy", "cpu", "PCA-KD stack"]
    print_table(header, rows())
