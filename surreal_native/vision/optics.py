"""What a camera adds to a clean image, and degradations to experiment with. Both run on the same kernel."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from surreal_native.backend.arrays import RGBImage, as_frame, as_label_map, as_map, as_number, as_whole_number, like
from surreal_native.backend.choice import Backend, choose, implementation
from surreal_native.backend.classes import ClassTable, as_classes
from surreal_native.backend.cuda import follows_input
from surreal_native.backend.pixels import by_class
from surreal_native.errors import InputError


class Effects(NamedTuple):
    """Everything that the kernel can do. optics_python.py defines each."""

    key: int
    blur: float = 0
    aperture: float = 0
    focus: float = 0
    glare: float = 0
    haze: float = 0
    light: float = 1
    vignette: float = 0
    uneven: float = 0
    noise: float = 0


def amount(most: float, default: float = 0) -> Any:
    return field(default=default, metadata={"most": most})


def check_amounts(stage: Any) -> None:
    for entry in fields(stage):
        if "most" in entry.metadata:
            value = as_number(entry.name, getattr(stage, entry.name), 0, entry.metadata["most"])
            object.__setattr__(stage, entry.name, value)


def noise_key(stage: int, seed: int) -> int:
    return int(np.random.SeedSequence([stage, as_whole_number("seed", seed, 0)]).generate_state(1)[0])


@dataclass(frozen=True)
class Optics:
    """A camera. With all at 0 it changes nothing.

    Attributes:
        blur: the lens's Gaussian blur, as σ in pixels.
        aperture: depth of field. A point at depth z is blurred by σ = aperture × |1 − focus / z| pixels, up to 16.
        glare: how much of the highlights spreads over their surroundings.
        vignette: the share of light that the corners lose.
        grain: the noise's standard deviation, in levels of 255.
        gain: {class: factor} on brightness, for what must show through a full-strength style.
    """

    blur: float = amount(32)
    aperture: float = amount(1e4)
    glare: float = amount(10)
    vignette: float = amount(1)
    grain: float = amount(255)
    gain: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_amounts(self)
        if not isinstance(self.gain, Mapping):
            raise InputError(f"gain must map classes to factors, as in {{'pupil': 1.2}}, got {self.gain!r}")
        object.__setattr__(
            self, "gain", {name: as_number(f"gain of {name}", g, 0, 100) for name, g in self.gain.items()}
        )

    def require_classes(self, known: Collection[str]) -> None:
        """Refuses a gain that names any other class."""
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
        """An aperture needs `depth` and `focus`, and a gain `label_map` and `classes`. Give each frame its own seed."""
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
            self.require_classes(as_classes(classes).values())
            table, labels = (
                ClassTable.of(as_classes(classes), list(self.gain)),
                as_label_map(label_map, image, backend),
            )
            gains = by_class(labels, table, np.array([*self.gain.values(), 1], np.float32))
        effects = Effects(
            noise_key(0, seed),
            self.blur,
            self.aperture,
            focus or 0,
            self.glare,
            vignette=self.vignette,
            noise=self.grain,
        )
        return like(frame, implementation(backend, "optics").apply_effects(image, depths, gains, effects))


@dataclass(frozen=True)
class Degradation:
    """Bad conditions. At its defaults it changes nothing.

    Attributes:
        light: the share of the light that is left; 0.5 halves each value.
        uneven: the share of light lost at the left edge; it falls smoothly to none at the right.
        haze: how much of a light grey veil is mixed in.
        defocus: a Gaussian blur, as σ in pixels.
        noise: its standard deviation, in levels of 255.
    """

    light: float = amount(10, default=1)
    uneven: float = amount(1)
    haze: float = amount(1)
    defocus: float = amount(32)
    noise: float = amount(255)

    def __post_init__(self) -> None:
        check_amounts(self)

    @follows_input
    def __call__(self, frame: ArrayLike, *, seed: int = 0, backend: Backend = "auto") -> RGBImage:
        effects = Effects(
            noise_key(1, seed), self.defocus, haze=self.haze, light=self.light, uneven=self.uneven, noise=self.noise
        )
        backend = choose(backend)
        return like(
            frame, implementation(backend, "optics").apply_effects(as_frame(frame, backend), None, None, effects)
        )
