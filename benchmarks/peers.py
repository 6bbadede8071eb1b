"""What we are timed against."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

import cv2
from numpy.typing import NDArray

contrib: Any = getattr(cv2, "ximgproc", None)


def precisions() -> list[str]:
    """Those that PyTorch is tried in. Held to AVX2, it only emulates bfloat16."""
    return ["float32"] if os.environ.get("ONEDNN_MAX_CPU_ISA") == "AVX2" else ["float32", "bfloat16"]


def guided_filter(guide: NDArray[Any], source: NDArray[Any], radius: int, eps: float) -> Callable[[], object]:
    """With a guide in [0, 1], OpenCV's colour filter is far off at a small eps."""
    return partial(contrib.guidedFilter, guide * 255, source, radius, eps * 255**2)


def sgbm_with_wls(left: NDArray[Any], right: NDArray[Any], high: int, low: int = 0) -> NDArray[Any]:
    count = (high - low) // 16 * 16 + 16
    # The views are padded so that no column is lost, and shifted so that the range starts at 0.
    padded = [
        cv2.copyMakeBorder(view, 0, 0, count + more, -low - more, cv2.BORDER_REPLICATE)
        for view, more in ((left, -low), (right, 0))
    ]
    matcher = cv2.StereoSGBM.create(0, count, 3, P1=216, P2=864, mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY)
    wls, other = contrib.createDisparityWLSFilter(matcher), contrib.createRightMatcher(matcher)
    wls.setLambda(8000)
    wls.setSigmaColor(1.5)
    found = wls.filter(matcher.compute(*padded), padded[0], None, other.compute(*padded[::-1]))
    return found[:, count - low :] / 16 + low


def pca_kd_stack(width: int, height: int, dtype_name: str, device: str = "cpu") -> Callable[[], object]:
    """The convolutions of PCA-KD (Chiu and Gurari 2022) alone, without its WCT: less than it really costs."""
    import torch
    from torch import nn

    stages = [(3, 10, 10), (10, 20, 20), (20, 58, 58, 58, 58), (58, 64)]
    layers: list[nn.Module] = []
    for half, resize in ((stages, nn.MaxPool2d(2)), ([s[::-1] for s in stages[::-1]], nn.Upsample(scale_factor=2))):
        for index, stage in enumerate(half):
            layers += [resize] if index else []
            for inputs, outputs in pairwise(stage):
                layers += [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(inplace=True)]
    layout = {"device": device, "dtype": getattr(torch, dtype_name), "memory_format": torch.channels_last}
    network, image = nn.Sequential(*layers).to(**layout).eval(), torch.rand(1, 3, height, width).to(**layout)
    return torch.inference_mode()(lambda: network(image))


def plain_paper_codec(
    style: Any, frame: Any, labels: Any, classes: Mapping[int, str], depth: int = 4
) -> Callable[[], Any]:
    """The paper's method as one would first write it: float32, whole layers, each label's cells gathered, `eigh`.

    The style's roots are computed beforehand, and the networks are channels last.
    """
    import torch
    import torch.nn.functional as F
    from safetensors.torch import load_file

    from surreal_native.style import vgg, vgg_file
    from surreal_native.style.blend import blend
    from surreal_native.style.codecs import PAPER
    from surreal_native.style.weighting import shares_at

    packed, layout = load_file(PAPER.file), {"memory_format": torch.channels_last}
    encoder: Any = vgg.load_encoder(vgg_file.read(vgg_file.find(None)), packed)
    decoders: Any = vgg.load_decoders(packed)
    encoder.to(**layout), decoders.to(**layout)
    means, roots = blend(style, list(classes.values()), shares_at(style, None, 0))

    @torch.inference_mode()
    def stylize() -> Any:
        image = torch.from_numpy(frame)[None].permute(0, 3, 1, 2) / 255
        image, ids = (F.pad(x, (16,) * 4, "replicate") for x in (image, torch.from_numpy(labels)[None, None].float()))
        for level in reversed(range(depth)):
            tap = encoder.features[: encoder.ends[level + 1]](encoder.normalized(image)) * encoder.scales[level]
            cells, cell_ids = tap[0].permute(1, 2, 0), ids[0, 0, :: 2**level, :: 2**level]
            for k, value in enumerate(classes):
                own = cells[mask := cell_ids == value]
                if len(own):
                    centred = own - own.mean(0)
                    values, vectors = torch.linalg.eigh(centred.T @ centred / len(own))
                    gain = (vectors / (values + PAPER.ridge).sqrt()) @ vectors.T @ torch.from_numpy(roots[level][k])
                    cells[mask] = centred @ gain + torch.from_numpy(means[level][k])
            image = (decoders[level](tap) + 0.5).clamp(0, 1)
        return (image[0, :, 16:-16, 16:-16] * 255).round().byte().permute(1, 2, 0).numpy()

    return stylize
