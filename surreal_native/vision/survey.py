"""A thumbnail of a frame's field of view, on which the score and the veil of smoke are worked out."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from surreal_native.backend.arrays import Floats, RGBImage
from surreal_native.backend.choice import Backend, kernels
from surreal_native.backend.pixels import resampled

SIDE = 180  # the thumbnail's shorter one, unless the field is smaller
LONGEST = 4 * SIDE
BLACK = 3  # pixels with no channel above this, or above a border's level, are not lit
BRIGHTEST_BORDER = 24


@dataclass(frozen=True)
class Survey:
    """It shows the rectangle round the field of view, so black bars and the frame's size hardly change it."""

    box: tuple[int, int, int, int]  # in the frame: top, left, height, width
    black: int  # the level of the border
    colours: Floats  # (3, h, w)
    residuals: Floats  # (h, w): what the frame has at the scale of a pixel, at each cell's middle
    field: NDArray[np.uint8]  # (h, w): 1 well within the field of view

    @classmethod
    def of(cls, frame: RGBImage, backend: Backend) -> "Survey":
        step = max(min(frame.shape[:2]) // 90, 1)
        sample = np.asarray(resampled(frame, -(-frame.shape[0] // step), -(-frame.shape[1] // step), step))
        brightest = reduce(np.maximum, np.unstack(sample, axis=2))  # far faster than max(axis=2)
        black = max(border_level(brightest), BLACK)
        outline = field_outline(brightest > black)
        x, y, columns, rows = cv2.boundingRect(outline)
        top, left = y * step, x * step
        height, width = min(rows * step, frame.shape[0] - top), min(columns * step, frame.shape[1] - left)
        scale = min(1, SIDE / min(height, width), LONGEST / max(height, width))
        shape = max(round(height * scale), 1), max(round(width * scale), 1)
        planes = np.asarray(kernels(backend, "vision.survey_python").survey(frame, top, left, height, width, *shape))
        planes = planes.reshape(4, *shape)
        inside = np.zeros(brightest.shape, np.uint8)
        cv2.fillConvexPoly(inside, outline, 1)
        # An endoscope's rim is blurred, and a cell that straddles it has an edge that is not in the scene.
        rim = 2 * round(0.03 * min(rows, columns)) + 1
        inside = cv2.erode(inside[y : y + rows, x : x + columns], np.ones((rim, rim)), borderValue=0)
        field: Any = cv2.resize(inside, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        return cls((top, left, height, width), black, planes[:3], planes[3], field if field.any() else field + 1)

    @property
    def scale(self) -> float:
        """The thumbnail's size over the field's."""
        return len(self.field) / self.box[2]

    @cached_property
    def luma(self) -> Floats:
        red, green, blue = self.colours
        return cv2.addWeighted(cv2.addWeighted(red, 0.299, green, 0.587, 0), 1, blue, 0.114, 0)

    @cached_property
    def darkest(self) -> Floats:
        """Each cell's lowest channel."""
        return reduce(np.minimum, self.colours)

    @cached_property
    def chroma(self) -> Floats:
        return reduce(np.maximum, self.colours) - self.darkest

    def luma_counts(self, black: int) -> Floats:
        """The histogram of the field's lit cells."""
        lit = (self.darkest + self.chroma > black).view(np.uint8) & self.field
        return cv2.calcHist([self.luma], [0], lit, [256], [-0.5, 255.5]).ravel().astype(float)

    def shares(self, mask: NDArray[np.uint8]) -> Floats:
        """How much of each cell a mask of the frame covers."""
        top, left, height, width = self.box
        return resized(np.asarray(mask)[top : top + height, left : left + width].astype(np.float32), self.field.shape)

    def noise(self, counted: Floats | None) -> float:
        """Its standard deviation in the frame (Immerkær 1996), from the smaller residuals, which edges do not reach."""
        step = 2 if counted is None else 1
        # Where the sensor clips, it hides its noise.
        luma, where = self.luma[::step, ::step], self.field[::step, ::step] > 0
        where &= (luma > 12) & (luma < 245) & (counted is None or counted > 0)
        sizes = np.sort(abs(self.residuals[::step, ::step][where]))
        return float(sizes[: -(-7 * sizes.size // 10)].mean()) / 0.474 if sizes.size else 0.0  # its value for σ = 1


def resized(plane: Floats, shape: tuple[int, ...]) -> Floats:
    return cv2.resize(plane, shape[::-1], interpolation=cv2.INTER_AREA)  # type: ignore[return-value]


def field_outline(lit: NDArray[np.bool_]) -> NDArray[np.int32]:
    """The convex hull of the large lit parts, so that text on a border stays out and shadows stay in."""
    parts, _ = cv2.findContours(lit.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    large = [part for part in parts if cv2.contourArea(part) > 0.03 * lit.size]
    bottom, right = lit.shape[0] - 1, lit.shape[1] - 1
    corners = np.array([[[0, 0]], [[right, 0]], [[right, bottom]], [[0, bottom]]], np.int32)
    return np.asarray(cv2.convexHull(np.vstack(large)), np.int32) if large else corners


def border_level(brightest: NDArray[np.uint8]) -> int:
    """How bright an endoscope's black border is; 0 without one. A border fills the corners and ends at a sharp edge."""
    if min(brightest.shape) < 8:
        return 0
    level = int(brightest[np.ix_([0, 1, -2, -1], [0, 1, -2, -1])].max())
    if not BLACK < level <= BRIGHTEST_BORDER:
        return 0
    counts = np.bincount(brightest.ravel(), minlength=256)
    border, just_above = counts[: level + 3].sum(), counts[level + 3 : 2 * level + 6].sum()
    return level + 2 if just_above < 0.1 * border and 0.05 < border / brightest.size < 0.9 else 0
