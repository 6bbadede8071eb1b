"""From disparity to depth, and from depth to a coloured surface."""

from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surreal_native.backend.arrays import as_frame, as_map, as_number
from surreal_native.errors import InputError
from surreal_native.files import replacing

STEEPEST = 12  # a triangle that spans more depth than this many pixels' widths joins two objects, and is left out


def depth_from_disparity(disparity: ArrayLike, focal: float, baseline: float, offset: float = 0) -> NDArray[np.float32]:
    """Converts disparity to depth: depth = focal × baseline / (disparity + offset).

    Args:
        disparity: in pixels, of any shape.
        focal: the focal length, in pixels.
        baseline: the distance between the two cameras.
        offset: the right view's principal point minus the left one's, in pixels. It is 0 if their intrinsics are alike.

    Returns:
        float32 of the same shape, in the baseline's units; infinite where disparity + offset is not positive.

    Example:
        >>> import surreal_native as sn
        >>> sn.depth_from_disparity([50, 25, 0], focal=500, baseline=20).tolist()
        [200.0, 400.0, inf]
    """
    scale = as_number("focal", focal, 1e-9, 1e12) * as_number("baseline", baseline, 1e-9, 1e12)
    shifted = np.asarray(disparity, np.float32) + np.float32(as_number("offset", offset, -1e9, 1e9))
    return np.divide(scale, shifted, out=np.full_like(shifted, np.inf), where=shifted > 0)


def save_surface(path: str | PathLike[str], depth: ArrayLike, frame: ArrayLike, matrix: ArrayLike) -> None:
    """Writes a depth map as a coloured mesh, in the camera's coordinates.

    Each pixel (x, y) of finite, positive depth z becomes the vertex z × matrix⁻¹ (x, y, 1). The mesh is cut where the
    depth jumps.

    Args:
        path: the file to write or replace; its name must end in `.ply`.
        depth: (H, W), along the optical axis. The vertices have its units.
        frame: the uint8 (H, W, 3) RGB image that gives the colours.
        matrix: the camera's intrinsics, as OpenCV's 3×3 matrix [[focal, 0, cx], [0, focal, cy], [0, 0, 1]] in pixels.

    Example:
        >>> from pathlib import Path
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> depth, frame = np.full((6, 8), 200.0), np.zeros((6, 8, 3), np.uint8)
        >>> sn.save_surface("wall.ply", depth, frame, [[50, 0, 3.5], [0, 50, 2.5], [0, 0, 1]])
        >>> b"element vertex 48" in Path("wall.ply").read_bytes()
        True
    """
    import trimesh

    frame, matrix = as_frame(frame, "cpu"), np.asarray(matrix, float)
    depths = as_map("depth", depth, frame, "cpu")
    if matrix.shape != (3, 3) or not np.isfinite(matrix).all() or not np.linalg.det(matrix):
        raise InputError(f"matrix must be [[focal, 0, cx], [0, focal, cy], [0, 0, 1]], got {matrix.tolist()}")
    known = np.isfinite(depths) & (depths > 0)
    if not known.any():
        raise InputError("no pixel has a finite depth: views that converge need their offset")
    if Path(path).suffix.lower() != ".ply":
        raise InputError(f"a surface is written as PLY, so its name must end in .ply, got {path}")
    rows, columns = np.nonzero(known)
    points = np.column_stack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(matrix).T * depths[known][:, None]

    index = np.where(known, known.cumsum().reshape(known.shape) - 1, -1)
    top_left, top_right = index[:-1, :-1], index[:-1, 1:]
    bottom_left, bottom_right = index[1:, :-1], index[1:, 1:]
    faces = np.stack([top_left, bottom_left, bottom_right, top_left, bottom_right, top_right], -1).reshape(-1, 3)
    faces = faces[(faces >= 0).all(1)]
    z = points[:, 2][faces]
    faces = faces[np.ptp(z, axis=1) <= STEEPEST * z.min(1, initial=np.inf) / matrix[0, 0]]
    mesh = trimesh.Trimesh(points, faces, vertex_colors=frame[known], process=False)
    with replacing(Path(path).expanduser()) as partial:
        partial.write_bytes(trimesh.exchange.ply.export_ply(mesh, vertex_normal=False))
