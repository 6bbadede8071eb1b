"""A frame's camera, in OpenCV's convention."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sofa_plugin.frames.distortion import distorted, undistorted

OPENGL_TO_OPENCV = np.diag([1.0, -1.0, -1.0, 1.0])


@dataclass(frozen=True, eq=False)
class Camera:
    """A frame's intrinsics and extrinsics. x points right, y down and z forward;
    the centre of the top left pixel is (0, 0).

    A point (x, y, z) in the camera's frame is seen at `matrix @ (x/z, y/z, 1)`, or at `matrix @ (x, y, 1)` if the
    camera is orthographic.

    Attributes:
        matrix: the intrinsics, 3×3, in pixels.
        world_to_camera: the extrinsics, 4×4, in scene units.
        distortion: OpenCV's five coefficients, which apply before the intrinsics. A laparoscope has a k1.

    Example:
        >>> import sofa_plugin
        >>> with sofa_plugin.Simulation("organ", (64, 48)) as simulation:
        ...     camera = simulation.draw().camera
        >>> camera.project(camera.ray(31.5, 23.5)[0] + 100 * camera.world_to_camera[2, :3]).round(1).tolist()
        [31.5, 23.5]
    """

    width: int
    height: int
    matrix: NDArray[np.float64]
    world_to_camera: NDArray[np.float64]
    orthographic: bool
    distortion: tuple[float, ...] = (0.0,) * 5

    @classmethod
    def from_opengl(cls, width: int, height: int, projection: ArrayLike, model_view: ArrayLike) -> Self:
        """From OpenGL's two matrices, each as 16 numbers column by column."""
        clip = np.reshape(projection, (4, 4)).T @ OPENGL_TO_OPENCV
        orthographic = bool(clip[3, 2] == 0)
        to_pixels = np.array([[width / 2, 0, (width - 1) / 2], [0, -height / 2, (height - 1) / 2], [0, 0, 1]])
        matrix = to_pixels @ clip[np.ix_([0, 1, 3], [0, 1, 3 if orthographic else 2])]
        return cls(width, height, matrix, OPENGL_TO_OPENCV @ np.reshape(model_view, (4, 4)).T, orthographic)

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        arrays: dict[str, Any] = {name: np.array(values[name], float) for name in ("matrix", "world_to_camera")}
        return cls(**{**values, **arrays, "distortion": tuple(values.get("distortion", cls.distortion))})

    def project(self, points: ArrayLike) -> NDArray[np.float64]:
        """The pixels (..., 2), as (column, row), at which points (..., 3) of the scene are seen."""
        local = np.asarray(points) @ self.world_to_camera[:3, :3].T + self.world_to_camera[:3, 3]
        plane = local[..., :2] if self.orthographic else local[..., :2] / local[..., 2:]
        return distorted(plane, self.distortion[0]) @ self.matrix[:2, :2].T + self.matrix[:2, 2]

    def unproject(self, depth: NDArray[np.float32]) -> NDArray[np.float32]:
        """The point (H, W, 3), in the camera's frame, that each pixel of a depth map shows."""
        pixels = np.dstack(np.meshgrid(np.arange(self.width), np.arange(self.height)))
        plane = undistorted((pixels - self.matrix[:2, 2]) / self.matrix.diagonal()[:2], self.distortion[0])
        with np.errstate(invalid="ignore"):
            return np.dstack([plane * (1 if self.orthographic else depth[..., None]), depth]).astype(np.float32)

    def depth_of(self, point: ArrayLike) -> float:
        """The distance of a point (3,) of the scene along the optical axis."""
        return float(self.world_to_camera[2, :3] @ np.asarray(point) + self.world_to_camera[2, 3])

    def pixel_size(self, depth: Any) -> Any:
        """The height that a pixel covers at that depth, in scene units."""
        return (1 if self.orthographic else depth) / float(self.matrix[1, 1])

    def ray(self, x: float, y: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The origin and direction, in the scene, of what pixel (x, y) sees. A step of 1 is a depth of 1."""
        local, to_world = np.linalg.solve(self.matrix, [x, y, 1]), np.linalg.inv(self.world_to_camera)
        local[:2] = undistorted(local[:2], self.distortion[0])
        origin, direction = (local * [1, 1, 0], [0, 0, 1]) if self.orthographic else (np.zeros(3), local)
        return to_world[:3, :3] @ origin + to_world[:3, 3], to_world[:3, :3] @ direction

    def to_json(self) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}
