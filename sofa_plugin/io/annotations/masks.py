"""A mask image's classes, however it was saved."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from sofa_plugin.io.annotations.classes import IGNORE, VOC_VOID, Classes, Colour, format_source
from sofa_plugin.io.images import require_header_size
from surreal_native import InputError

type Pixel = int | Colour
VALUED = ("L", "I", "I;16", "I;16B", "F")  # Pillow's modes whose pixels are values, not colours
CLEAR = -(2**31)


def require_size(path: Path, size: tuple[int, int], shape: tuple[int, int]) -> None:
    if size != shape[::-1]:
        hint = ": one of them is turned" if size == shape else ""
        raise InputError(f"{path} is for {size[0]}×{size[1]} pixels, but its frame has {shape[1]}×{shape[0]}{hint}")


@dataclass(frozen=True)
class Mask:
    path: Path

    def classes(self, table: Classes) -> list[str]:
        return table.in_masks

    def label_map(self, shape: tuple[int, int], table: Classes, ids: Mapping[str, int]) -> NDArray[np.uint8]:
        image = self._open()
        require_size(self.path, image.size, shape)
        codes = codes_of(image).ravel()
        starts = np.append(0, np.flatnonzero(codes[1:] != codes[:-1]) + 1)  # a mask has far fewer runs than pixels
        runs, lengths = codes[starts], np.diff(starts, append=codes.size)
        present, which = np.unique(runs[runs != CLEAR], return_inverse=True)
        counts = np.bincount(which, lengths[runs != CLEAR])
        options = list(readings(image, present.tolist(), table))
        found = [[table.of_pixel(pixel) for pixel in option] for option in options]
        best = min(range(len(options)), key=lambda index: found[index].count(None))
        unknown = [(count, pixel) for count, pixel, name in zip(counts, options[best], found[best]) if name is None]
        if unknown:
            strays = lengths[runs != CLEAR][np.array([name is None for name in found[best]])[which]]
            smeared = len(unknown) > 20 or (len(strays) > 20 and np.median(strays) <= 2)
            raise InputError(self._complaint(unknown, smeared and bool(table.in_masks)))
        values = np.zeros(len(runs), np.uint8)
        values[runs != CLEAR] = np.array([ids.get(name or IGNORE, 0) for name in found[best]], np.uint8)[which]
        return values.repeat(lengths).reshape(shape)

    def _open(self) -> Image.Image:
        require_header_size(self.path)
        try:
            with Image.open(self.path) as image:
                upright = ImageOps.exif_transpose(image)
        except (OSError, SyntaxError, ValueError) as error:
            raise InputError(f"{self.path} is not a mask that can be read, or is cut off ({error})") from None
        if image.format in ("JPEG", "MPO"):
            raise InputError(f"{self.path} is a JPEG, which smears a mask's values: export it again as a PNG")
        return upright

    def _complaint(self, unknown: list[tuple[Any, Pixel]], smeared: bool) -> str:
        largest = [pixel for _, pixel in sorted(unknown, key=lambda entry: -entry[0])[:6]]
        kind = "colour" if isinstance(largest[0], tuple) else "value"
        plural = "s" if len(unknown) > 1 else ""
        listed = ", ".join(sorted(map(format_source, largest)))
        if len(unknown) > 6:
            listed += f" and {len(unknown) - 6} more"
        first = format_source(largest[0])
        advice = f"say what each is, as in --classes '{first}=iris' or '{first}=ignore', or pass --no-masks"
        if smeared:
            advice = f"it seems smeared, as by JPEG or by resizing: export it again without smoothing; if not, {advice}"
        return f"{self.path} has the unknown {kind}{plural} {listed}; {advice}"


def codes_of(image: Image.Image) -> NDArray[np.int32]:
    """A value, a palette's index or a packed colour for each pixel; CLEAR where a colour is transparent."""
    valued = image.mode in (*VALUED, "P")
    if valued and not image.has_transparency_data:
        return np.asarray(image).astype(np.int32)
    rgba = np.asarray(image.convert("RGBA"))
    codes = np.asarray(image).astype(np.int32) if valued else rgba.view("<i4")[..., 0] & 0xFFFFFF
    return np.where(rgba[..., 3] > 0, codes, CLEAR) if rgba[..., 3].any() else codes


def readings(image: Image.Image, codes: list[int], table: Classes) -> Iterator[list[Pixel]]:
    """What the codes may stand for, the likeliest first."""
    colours: list[Any] = []
    if image.mode == "P":
        palette = [*(image.getpalette() or ()), *[0] * 768]
        colours = [tuple(palette[3 * code : 3 * code + 3]) for code in codes]
    elif image.mode not in VALUED:
        colours = [tuple(code.to_bytes(3, "little")) for code in codes]
    pixels = [colour[0] if len(set(colour)) == 1 else colour for colour in colours] or codes
    if len(set(pixels)) == len(pixels):  # a palette that repeats a colour is only for show
        yield list(pixels)
        if any(isinstance(pixel, tuple) and pixel in table.entries for pixel in pixels):
            return  # the colours are meant, so a wrong one must not pass as an index
    if image.mode == "P":
        yield [VOC_VOID if rgb == VOC_VOID and code not in table.entries else code for code, rgb in zip(codes, colours)]
    if image.mode.startswith("I") and not any(code % 257 for code in codes):
        yield [code // 257 for code in codes]
    if set(pixels) <= {0, 1} or set(pixels) <= {0, 255}:  # black and white has no value of its own
        sources = [source for source in table.entries if not isinstance(source, str) and source not in (0, (0, 0, 0))]
        if sources in ([1], [255], [(255, 255, 255)]):
            yield [sources[0] if pixel else 0 for pixel in pixels]
