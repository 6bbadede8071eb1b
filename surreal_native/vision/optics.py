"""What a lens and a sensor add to a clean image, and degradations to experiment with. Both run on the same kernel."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from surreal_native.backend.arrays import RGBImage, as_frame, as_label_map, as_map, as_number, as_whole_number, like
from surreal_native.backend.choice import Backend, choose, kernels
from surreal_native.backend.classes import ClassTable, as_classes
from surreal_native.backend.cuda import follows_input
from surreal_native.backend.pixels import by_class
from surreal_native.errors import InputError
from surreal_native.vision.effects import Effects
from surreal_native.vision.smoke import add_veil


def amount(most: float, default: float = 0) -> Any:
    return field(default=default, metadata={"most": most})


def check_amounts(stage: Any) -> None:
    for entry in fields(stage):
        if "most" in entry.metadata:
            value = as_number(entry.name, getattr(stage, entry.name), 0, entry.metadata["most"])
            object.__setattr__(stage, entry.name, value)


def applied(effects: Effects, image: RGBImage, backend: Backend, depths: Any = None, gains: Any = None) -> RGBImage:
    return kernels(backend, "vision.optics_python").apply_effects(image, depths, gains, effects)


def compressed(image: RGBImage, loss: float) -> RGBImage:
    """Colour at half the resolution, and faint detail lost in blocks, as in all stored video."""
    stored = cv2.imencode(
        ".jpg", cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, round(100 - loss)]
    )[1]
    return np.asarray(cv2.imdecode(stored, cv2.IMREAD_COLOR_RGB), np.uint8)


def noise_key(stage: int, seed: int) -> int:
    return int(np.random.SeedSequence([stage, as_whole_number("seed", seed, 0)]).generate_state(1)[0])


@dataclass(frozen=True)
class Optics:
    """What a lens and a sensor add to a clean image. With all at 0, it changes nothing.

    The effects come in the order gain, blur and depth of field, sharpening, glare, vignette, grain, compression.

    Attributes:
        blur: the lens's Gaussian blur, as σ in pixels, up to 32.
        aperture: the depth of field. A point at depth z is blurred by σ = aperture × |1 − focus / z| pixels, up to 16.
        glare: how much of the highlights spreads over their surroundings, up to 10.
        vignette: the share of light that the corners lose, up to 1. The loss grows with the square of the radius.
        grain: the noise's standard deviation, in levels of 255.
        gain: a factor on the brightness of each class, for what must show through a full-strength style.
        sharpen: the strength of an unsharp mask whose σ is 1/400 of the height, up to 4.
        compression: the loss in storing video, as 100 less the quality of a JPEG, up to 99. It is done on the CPU.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> frame = np.full((48, 64, 3), 200, np.uint8)
        >>> image = sn.Optics(vignette=0.5)(frame)
        >>> print(image[24, 32, 0], image[0, 0, 0])
        200 103
    """

    blur: float = amount(32)
    aperture: float = amount(1e4)
    glare: float = amount(10)
    vignette: float = amount(1)
    grain: float = amount(255)
    gain: Mapping[str, float] = field(default_factory=dict)
    sharpen: float = amount(4)
    compression: float = amount(99)

    def __post_init__(self) -> None:
        check_amounts(self)
        if not isinstance(self.gain, Mapping):
            raise InputError(f"gain must map classes to factors, as in {{'pupil': 1.2}}, got {self.gain!r}")
        factors = {name: as_number(f"gain of {name}", factor, 0, 100) for name, factor in self.gain.items()}
        object.__setattr__(self, "gain", factors)

    def require_classes(self, known: Collection[str]) -> None:
        """Checks the gain before the first frame.

        Args:
            known: the names of the classes that there are.

        Raises:
            InputError: if the gain names any other class.
        """
        for name in self.gain:
            if name not in known:
                raise InputError(f"gain must name known classes ({', '.join(sorted(set(known)))}), got {name!r}")

    @follows_input
    def __call__(
        self,
        frame: ArrayLike,
        *,
        depth: ArrayLike | None = None,
        focus: float | None = None,
        label_map: ArrayLike | None = None,
        classes: Mapping[int, str] | None = None,
        seed: int = 0,
        backend: Backend = "auto",
    ) -> RGBImage:
        """Applies the effects to one image.

        Args:
            frame: a uint8 (H, W, 3) RGB image.
            depth: (H, W), each pixel's distance. An aperture needs it.
            focus: the distance that is sharp, in the units of `depth`. An aperture needs it.
            label_map: integer (H, W). A gain needs it.
            classes: the class of each value in the label map. A gain needs it.
            seed: of the grain, which is the same on every back end. Give each frame of a video its own.
            backend: where it runs; see `Backend`.

        Returns:
            A new uint8 (H, W, 3) image.
        """
        backend = choose(backend)
        image = as_frame(frame, backend)
        depths = gains = None
        if self.aperture:
            if depth is None or focus is None:
                raise InputError("an aperture needs the frame's depth, and the distance that is in focus")
            depths, focus = as_map("depth", depth, image, backend), as_number("focus", focus, 1e-12, 1e12)
        if self.gain:
            if label_map is None or classes is None:
                raise InputError("a gain needs the frame's label map and classes")
            classes = as_classes(classes)
            self.require_classes(classes.values())
            table = ClassTable.of(classes, list(self.gain))
            factors = np.array([*self.gain.values(), 1], np.float32)
            gains = by_class(as_label_map(label_map, image, backend), table, factors)
        key = noise_key(0, seed)
        effects = Effects(
            key, self.blur, self.aperture, focus or 0, self.glare, self.vignette, self.grain, sharpen=self.sharpen
        )
        image = applied(effects, image, backend, depths, gains)
        return like(frame, as_frame(compressed(image, self.compression), backend) if self.compression else image)


@dataclass(frozen=True)
class Degradation:
    """Bad conditions to experiment with. At its defaults it changes nothing.

    A blurred pixel I becomes light × (1 − uneven × s) × (I + haze × (200 − I)) + noise, where s falls smoothly from
    about 1 at the left edge to about 0 at the right. Smoke and fog come before all that.

    Attributes:
        light: the share of the light that is left, up to 10; 0.5 halves each value.
        uneven: the share of light lost at the left edge, up to 1.
        haze: how much of a light grey veil is mixed in, up to 1.
        defocus: a Gaussian blur, as σ in pixels, up to 32.
        noise: its standard deviation, in levels of 255.
        smoke: a patchy veil that drifts, up to 1. This is its thickest, and its thinnest is a quarter of that.
        fog: a fogged lens, up to 1: a veil that stays, and a blur of up to 1/100 of the height.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> frame = np.full((48, 64, 3), 100, np.uint8)
        >>> sn.Degradation(light=0.5, haze=0.2)(frame)[0, 0].tolist()
        [60, 60, 60]
    """

    light: float = amount(10, default=1)
    uneven: float = amount(1)
    haze: float = amount(1)
    defocus: float = amount(32)
    noise: float = amount(255)
    smoke: float = amount(1)
    fog: float = amount(1)

    def __post_init__(self) -> None:
        check_amounts(self)

    @follows_input
    def __call__(
        self,
        frame: ArrayLike,
        *,
        seed: int = 0,
        smoke_seed: int | None = None,
        time: float = 0,
        backend: Backend = "auto",
    ) -> RGBImage:
        """Degrades one image.

        Args:
            frame: a uint8 (H, W, 3) RGB image.
            seed: of the noise, which is the same on every back end. Give each frame of a video its own.
            smoke_seed: of the smoke and the fog; by default `seed`. Give all frames of a video the same.
            time: in seconds, with which the smoke drifts.
            backend: where it runs; see `Backend`.

        Returns:
            A new uint8 (H, W, 3) image.
        """
        key = noise_key(1, seed)
        backend = choose(backend)
        image = as_frame(frame, backend)
        if self.smoke or self.fog:
            pattern = as_whole_number("smoke_seed", seed if smoke_seed is None else smoke_seed, 0)
            image = add_veil(image, self.smoke, self.fog, pattern, as_number("time", time, -1e9, 1e9), backend)
        blur = min(math.hypot(self.defocus, self.fog * image.shape[0] / 100), 32)
        effects = Effects(key, blur, haze=self.haze, light=self.light, uneven=self.uneven, noise=self.noise)
        return like(frame, applied(effects, image, backend))
