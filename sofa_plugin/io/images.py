"""Reading and writing image files."""

from base64 import b64encode
from os import PathLike
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from surreal_native import InputError, RGBImage, replacing
from surreal_native.backend.arrays import MAX_PIXELS, check_size

SATURATED = {2**bits - 1 for bits in range(10, 16)}


def require_size(path: Path, width: int, height: int) -> None:
    try:
        check_size(width, height)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def require_header_size(path: Path) -> None:
    """Before decoding, as a small file can hold a huge image."""
    try:
        with Image.open(path) as image:
            size = image.size
    except Image.DecompressionBombError:
        raise InputError(f"{path} is too large: a frame has at most {MAX_PIXELS:,} pixels") from None
    except (OSError, SyntaxError, ValueError):
        return  # decoding it will tell
    require_size(path, *size)


def decode_image(path: Path, mode: int) -> NDArray[Any]:
    """The values as they are stored, in one of OpenCV's modes."""
    require_header_size(path)
    content = np.fromfile(path, np.uint8)
    image = cv2.imdecode(content, mode) if content.size else None
    if image is None:
        raise InputError(f"{path} is not an image that can be read, or is cut off")
    return image


def read_image(path: str | PathLike[str]) -> RGBImage:
    """Reads an image file as upright 8-bit RGB, as all commands do.

    Grey becomes RGB, transparency is dropped, and 10 to 16 bits are scaled to 8.

    Args:
        path: a PNG, JPEG, TIFF, BMP, WebP or AVIF file, among others.

    Returns:
        The image, (H, W, 3) uint8, top row first.

    Example:
        >>> import sofa_plugin
        >>> from PIL import Image
        >>> Image.new("RGB", (4, 3), "red").save("red.png")
        >>> image = sofa_plugin.read_image("red.png")
        >>> image.shape, image[0, 0].tolist()
        ((3, 4, 3), [255, 0, 0])
    """
    path = Path(path).expanduser()
    if path.suffix.lower() == ".avif":
        return read_avif(path)
    image = decode_image(path, cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH)
    if path.suffix.lower() in (".tif", ".tiff") and cv2.imcount(str(path)) > 1:
        raise InputError(f"{path} holds several images: save each as a file of its own")
    if image.dtype == np.uint8:
        return image
    if image.dtype != np.uint16:
        raise InputError(f"{path} holds {image.dtype} values: save it with 8 or 16 bits")
    white = white_of(path, image)
    return ((image.astype(np.uint32) * 255 + white // 2) // white).astype(np.uint8)


def read_avif(path: Path) -> RGBImage:
    """OpenCV ignores its orientation, and leaves 10 bits unscaled."""
    require_header_size(path)
    try:
        with Image.open(path) as image:
            return np.array(ImageOps.exif_transpose(image).convert("RGB"))
    except (OSError, SyntaxError, ValueError, RuntimeError):
        raise InputError(f"{path} is not an image that can be read, or is cut off") from None


def white_of(path: Path, image: NDArray[np.uint16]) -> int:
    """Cameras store fewer bits in 16 unscaled. A saturated pixel tells how many; without one, it may just be dark."""
    brightest = int(image.max())
    if brightest in SATURATED:
        return brightest
    if brightest < 2**14 and (image % 257).any():  # multiples of 257 were scaled up from 8 bits
        raise InputError(
            f"{path} has 16 bits but no value above {brightest}, so it is either dark or uses 14 bits or fewer:"
            " scale it so that white is 65535, and save it with 8 bits if it is that dark"
        )
    return 2**16 - 1


def encode_image(suffix: str, image: NDArray[Any]) -> bytes:
    image = image * np.uint8(255) if image.dtype == bool else image
    return cv2.imencode(suffix, cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if image.ndim == 3 else image)[1].tobytes()


def write_image(path: Path, image: NDArray[Any]) -> None:
    with replacing(path) as partial:
        partial.write_bytes(encode_image(path.suffix, image))


def embedded(image: RGBImage) -> str:
    """As the address of an image within a web page."""
    return "data:image/jpeg;base64," + b64encode(cv2.imencode(".jpg", image[..., ::-1])[1].data).decode()
