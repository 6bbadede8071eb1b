"""The colours of the tissues, painted as seen from the microscope."""

import cv2
import numpy as np

from . import anatomy
from .canvas import Canvas
from .meshes import Array, smoothstep
from .patient import IRISES, Patient


def vessels(rng: np.random.Generator, trunks: int, width: float, winding: float) -> list[tuple[Array, float]]:
    """Trees that grow from the corners of the eye toward the limbus, and thin out as they branch."""
    turns: Array = (np.arange(trunks) + rng.random(trunks)) * 2 * np.pi / trunks
    radii = anatomy.lid_margin(turns) + 0.5  # out of sight, under the lids
    directions = np.exp(1j * turns)
    roots = radii * directions
    tips = [(root, turn + np.pi, width * rng.uniform(0.6, 1.2)) for root, turn in zip(roots, turns)]
    paths = []
    while tips:
        start, heading, thickness = tips.pop()
        steps = int(rng.integers(10, 26) * max(1, abs(start) / 9))
        bends = np.convolve(rng.normal(0, winding, steps + 2), [0.5, 1, 0.5], "valid")
        headings: Array = heading + bends + np.cumsum(bends) * 0.12
        segments: Array = 0.09 * np.exp(1j * headings)
        segments = np.append(0, segments)
        points = start + np.cumsum(segments)
        paths.append((np.column_stack([points.real, points.imag]), thickness))
        if thickness > 0.022 and abs(points[-1]) > anatomy.LIMBUS_RADIUS + 0.3:
            inward = np.angle(np.exp(1j * heading) - 0.7 * points[-1] / abs(points[-1]))
            tips.append((points[-1], inward + rng.normal(0, 0.3), thickness * 0.8))
            if rng.random() < 0.7:
                tips.append((points[-1], inward + rng.choice([-1, 1]) * rng.uniform(0.6, 1.3), thickness * 0.55))
    return paths


def sclera(rng: np.random.Generator, patient: Patient) -> Canvas:
    """Its alpha is how soon each place bleeds."""
    canvas = Canvas((18, 12), 32, (0.98, 0.92, 0.79), rng)
    radius = canvas.radius
    redness = patient.vessels
    patches = canvas.noise(4, 4)
    canvas.paint((0.95, 0.62, 0.52), redness * smoothstep(5.5, 11, radius) * (0.5 + 0.22 * patches))
    canvas.paint((0.75, 0.36, 0.3), smoothstep(9, 12, radius) * 0.7)
    for trunks, width, winding, blur, colour, strength in (
        (12, 0.22, 0.3, 0.16, (0.82, 0.45, 0.48), 0.45),  # deep in the sclera
        (60, 0.06, 0.6, 0.04, (0.88, 0.4, 0.3), 0.6),
        (18, 0.09, 0.6, 0.025, (0.75, 0.18, 0.13), 0.8),  # in the conjunctiva
    ):
        amount = canvas.strokes(vessels(rng, round(trunks * (0.4 + 0.6 * redness)), width, winding), blur)
        canvas.paint(
            colour, min(redness + 0.4, 1.1) * strength * amount * (0.85 + 0.3 * canvas.noise(1.1) + 0.2 * patches)
        )
    # Toward the lids it lies in folds, and in their shadow.
    inside = anatomy.lid_margin(canvas.turn).astype(np.float32) - radius
    across: Array = 1.9 * inside + 1.1 * canvas.noise(3.5, 2)
    folds = abs(np.sin(across)) ** 0.6
    canvas.paint((0.7, 0.33, 0.26), (1 - folds) * smoothstep(8, 10.5, radius) * 0.5)
    canvas.paint((0.8, 0.55, 0.4), 0.7 * (1 - smoothstep(0, 1.3, inside + 0.15 * patches)))
    limbus = radius - anatomy.LIMBUS_RADIUS + 0.05 * canvas.noise(0.9, 2)
    canvas.paint((0.7, 0.73, 0.68), 1 - smoothstep(-0.25, 0.8, limbus))
    canvas.planes *= 1 + 0.016 * canvas.noise(0.5, 3) + 0.02 * patches
    places = [anatomy.wound(turn + rng.normal(0, 0.15)) * 1.17 for turn in patient.wounds]
    bleeds = [canvas.spot(x, y, rng.uniform(0.8, 1.6), 0.6) * rng.uniform(0.6, 1.1) for x, y, _ in places]
    canvas.alpha = np.maximum(*bleeds) * (0.5 + 0.2 * canvas.noise(0.9, 4) + 0.6 * amount)
    return canvas


def iris(rng: np.random.Generator, patient: Patient) -> Canvas:
    canvas = Canvas((7, 7), 40, IRISES[patient.iris], rng)
    across = (canvas.radius - patient.pupil / 2) / (anatomy.LIMBUS_RADIUS - patient.pupil / 2)
    collarette = across - 0.3 + 0.05 * canvas.rays(40, 9)
    canvas.paint((0.74, 0.58, 0.26), 0.4 * np.exp(-((collarette / 0.22) ** 2)) * (1 + 0.5 * canvas.noise(1.4, 2)))
    canvas.paint((0.27, 0.27, 0.18), 0.4 * smoothstep(1.1, 2.4, canvas.rays(80, 0.25)))  # crypts
    furrows = np.sin(22 * across + 1.5 * canvas.noise(1.5)) * smoothstep(0.3, 0.6, across)
    canvas.planes *= 1 + 0.03 * canvas.rays(240, 0.4) + 0.035 * canvas.rays(50, 0.3) + 0.045 * furrows
    canvas.paint((0.25, 0.13, 0.07), 0.55 - smoothstep(0.0, 0.07, across + 0.012 * canvas.rays(150, 9)))  # the ruff
    return canvas


def lens(rng: np.random.Generator) -> Canvas:
    """No colours, but patterns about 0.5: clouds, the fibres of the cortex, and the rubble that a tip leaves."""
    canvas = Canvas((5, 5), 40, (0.5, 0.5, 0.5), rng)
    fibres = (canvas.rays(30, 2.5) + 0.6 * canvas.rays(120, 1)) * smoothstep(0.5, 3, canvas.radius)
    canvas.planes += 0.13 * np.array([canvas.noise(1.6, 4), fibres, canvas.noise(0.8, 4)])
    return canvas


def lids(rng: np.random.Generator, patient: Patient) -> Canvas:
    """Skin stained by iodine, and lashes, under a clear drape that wrinkles. Its alpha is the gloss."""
    tone = np.array([0.9, 0.66, 0.47]) + patient.skin * np.array([-0.35, -0.33, -0.28])
    canvas = Canvas((28, 16), 24, tone.tolist(), rng)
    out = canvas.radius - anatomy.lid_margin(canvas.turn).astype(np.float32)
    stain = canvas.noise(3.4, 4)
    iodine = canvas.spot(rng.normal(1, 1.5), 9.2, 6, 2) * (1 + 0.25 * stain) + 0.4 * canvas.spot(0, -10, 7, 2)
    canvas.paint((1, 0.86, 0.66), canvas.spot(0, 9.2, 7, 2.5) * (1 - patient.iodine))  # wet, and without it pale
    iodine = iodine * patient.iodine
    canvas.paint((0.98, 0.62, 0.16), iodine)
    canvas.paint((0.55, 0.2, 0.03), 0.6 * np.exp(-(((iodine - 0.55) / 0.06) ** 2)))  # where it dried
    canvas.paint((0.92, 0.7, 0.55), 0.9 - smoothstep(0.5, 1.4, out + 0.2 * stain))
    lashes = []
    for turn in np.concatenate([rng.uniform(0.9, 2.6, 16), rng.uniform(-3.1, -0.6, 50)]):
        radius = anatomy.lid_margin(turn) + rng.uniform(0.5, 1.1)
        direction = np.exp(1j * turn)
        root = radius * direction
        headings = turn + rng.normal(0.4, 0.45) + np.linspace(0, rng.normal(0.6, 0.5), 8)
        segments: Array = rng.uniform(0.05, 0.2) * np.exp(1j * headings)
        points = root + np.cumsum(segments)
        lashes.append((np.column_stack([points.real, points.imag]), rng.uniform(0.035, 0.08)))
    canvas.paint((0.12, 0.07, 0.04), 0.85 * canvas.strokes(lashes, 0.03))
    canvas.paint((0.34, 0.5, 0.28), 0.85 * smoothstep(2.2, 5.5, out + 0.4 * stain))
    # The drape is pulled toward the speculum, so that its wrinkles run along the lids.
    ridges = rng.standard_normal((64, 14), np.float32)
    across = canvas.y / (1 - 0.0012 * canvas.x**2).clip(0.6) + 0.25 * canvas.x * rng.normal() + 0.3 * canvas.noise(6)
    wrinkles = cv2.remap(
        ridges, canvas.x / 9, (0.55 * across).astype(np.float32), cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP
    )
    taut = smoothstep(-0.3, 1.2, canvas.noise(7))  # elsewhere it lies smooth
    crease = np.exp(-((wrinkles / 0.13) ** 2)) - 0.7 * np.exp(-(((wrinkles - 0.25) / 0.16) ** 2))
    canvas.planes *= 0.93 + 0.1 * np.tanh(wrinkles) - 0.35 * taut * crease + 0.012 * canvas.noise(0.3, 2) + 0.04 * stain
    seam = np.exp(-(((out - 0.12 + 0.04 * stain) / 0.09) ** 2))
    canvas.paint((0.45, 0.2, 0.12), seam * (0.35 + 0.3 * canvas.noise(3)))
    roll = 0.9 * smoothstep(-0.2, 1.3, out + 0.12 * canvas.noise(1.6)) - 0.06 * out  # tears fill the groove at the lid
    gloss = canvas.gloss(roll + 0.1 * wrinkles + 0.004 * canvas.noise(0.25), 0.09)
    canvas.alpha = gloss * (1 - 0.7 * smoothstep(1, 2, out)) + 0.5 * seam * smoothstep(0.9, 1.8, canvas.noise(0.9, 2))
    return canvas
