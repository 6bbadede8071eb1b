"""What a laparoscope's lens and camera make of SOFA's pinhole image, with all of its ground truth."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import cv2
import numpy as np

from sofa_plugin.config.viewing import Laparoscope
from sofa_plugin.frames import Capture
from sofa_plugin.frames.distortion import stretch_at
from surreal_native import Degradation, RGBImage

ADAPTING = 0.3  # the exposure's time constant, in seconds


class Maps(NamedTuple):
    """For each pixel of the scope's image, where it is in SOFA's. Outside the circle, that is nowhere."""

    zoom: float  # of the focal length, so that the rim of the field is where it was
    exact: Any
    nearest: Any


@lru_cache(maxsize=2)
def maps_for(width: int, height: int, focal: float, k1: float, circle: float) -> Maps:
    middle = np.float32([(width - 1) / 2, (height - 1) / 2])
    offsets = np.dstack(np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))) - middle
    radii = cv2.magnitude(offsets[..., 0], offsets[..., 1])
    rim = min(circle * height / 2 or math.inf, float(radii.max()))
    zoom = 1 / max(1 + k1 * (rim / focal) ** 2, 2 / 3)
    stretch = (stretch_at(radii / (zoom * focal), k1) / zoom).astype(np.float32)
    inside = radii <= rim
    exact = np.where(inside[..., None], (middle + offsets * stretch[..., None]).clip(0, 2 * middle), np.float32(-9))
    nearest = np.rint(exact).astype(np.int16)
    return Maps(zoom, exact, nearest)


class Lens:
    """It remembers the exposure."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._gain, self._time = 1.0, -math.inf

    def __call__(self, capture: Capture, scope: Laparoscope, brightness: float, seed: int) -> Capture:
        pinhole, k1 = capture.camera, 0.0 if capture.camera.orthographic else -scope.distortion
        maps = maps_for(pinhole.width, pinhole.height, round(float(pinhole.matrix[1, 1]), 6), k1, scope.circle)
        camera = replace(
            pinhole, matrix=pinhole.matrix @ np.diag([maps.zoom, maps.zoom, 1]), distortion=(k1, 0.0, 0.0, 0.0, 0.0)
        )

        def resampled(image: Any, outside: float) -> Any:
            return cv2.remap(image, maps.nearest, None, cv2.INTER_NEAREST, borderValue=[outside] * 4)

        raw: Any = capture.raw
        if scope.smoke:
            raw = Degradation(smoke=scope.smoke)(raw, smoke_seed=seed, time=capture.time)
        raw = cv2.remap(raw, maps.exact, None, cv2.INTER_LINEAR)
        depth = resampled(capture.depth, math.inf)
        if scope.exposure:
            raw = self._exposed(raw, depth, min(brightness * scope.exposure, 0.95), capture.time)
        return replace(
            capture,
            raw=raw,
            labels=resampled(capture.labels, 0),
            depth=depth,
            camera=camera,
            layers={path: resampled(mask.view(np.uint8), 0).view(bool) for path, mask in capture.layers.items()},
            motion=capture.motion and capture.motion.through(resampled, maps.exact, camera),
        )

    def _exposed(self, image: RGBImage, depth: Any, wanted: float, time: float) -> RGBImage:
        """It meters where there is something. Both views of a stereo pair are of one time, and so get one gain."""
        step = max(len(image) // 60, 1)
        counts = np.bincount(image[::step, ::step][np.isfinite(depth[::step, ::step])].ravel(), minlength=256)
        gains = np.geomspace(0.25, 6, 24)
        means = toned(gains[:, None]) @ counts / max(counts.sum(), 1)
        kept = math.exp((self._time - time) / ADAPTING) if time >= self._time else 0
        aim = float(np.interp(wanted, means, gains))
        self._gain, self._time = aim * (self._gain / aim) ** kept, time
        return np.asarray(cv2.LUT(image, (255 * toned(self._gain) + 0.5).astype(np.uint8)), np.uint8)


def toned(gain: Any) -> Any:
    """The 256 levels after a gain. White stays white, and nothing else is clipped."""
    levels = np.linspace(0, 1, 256)
    return gain * levels / np.cbrt(1 + (gain**3 - 1) * levels**3)
