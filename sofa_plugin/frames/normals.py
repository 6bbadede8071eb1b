"""The normals of the surface that a depth map shows."""

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.frames.camera import Camera


def normals_of(camera: Camera, depth: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each pixel takes its tangents toward the neighbours whose depth is nearest, so edges stay sharp."""
    # Distortion takes each pixel's depth from up to half a pixel away, which only a wider step evens out.
    step, points = 3 if any(camera.distortion) else 1, camera.unproject(depth)
    padded = np.pad(points, ((step, step), (step, step), (0, 0)), constant_values=np.nan)
    within = slice(step, -step)
    with np.errstate(invalid="ignore", divide="ignore"):
        tangents = []
        for before, after in (
            (padded[: -2 * step, within], padded[2 * step :, within]),
            (padded[within, : -2 * step], padded[within, 2 * step :]),
        ):
            back, forth = points - before, after - points
            takes_back = (abs(back[..., 2:]) < abs(forth[..., 2:])) | np.isnan(forth[..., 2:])
            tangents.append(np.where(takes_back, back, forth))
        normals = np.cross(tangents[0], tangents[1])
        normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    # What is one pixel wide has no tangent, and is taken to face the camera.
    unknown = ~np.isfinite(normals).all(2)
    normals[unknown] = np.outer(np.isfinite(depth[unknown]), [0, 0, -1])
    return normals
