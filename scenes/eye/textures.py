"""The colours of the tissues, painted as a neutral camera sees them in white light."""

from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np

from . import anatomy
from .canvas import Canvas, Texture
from .lids import Lids, tape_reach
from .meshes import Array, smoothstep
from .patient import IRISES, Patient

DRAPES = ((0.33, 0.39, 0.32), (0.34, 0.38, 0.39), (0.42, 0.39, 0.34))


def vessels(
    rng: np.random.Generator, lids: Lids, trunks: int, width: float, winding: float
) -> list[tuple[Array, float]]:
    """Trees that grow from the corners of the eye toward the limbus, and thin out as they branch."""
    turns: Array = (np.arange(trunks) + rng.random(trunks)) * 2 * np.pi / trunks
    radii = lids.margin(turns) + 0.5  # out of sight, under the lids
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
    """Its alpha is how soon each place bleeds. Above it is the film of fluid."""
    canvas = Canvas((16, 13), 32, (0.76, 0.72, 0.67), rng)
    radius, lids, redness = canvas.radius, patient.lids, patient.vessels
    congested = max(redness - 1.5, 0)  # the vessels of a very red eye are also wider
    patches = canvas.noise(4, 4)
    inside = lids.margin(canvas.turn).astype(np.float32) - radius
    canvas.paint((0.6, 0.62, 0.62), 0.3 * smoothstep(0.2, 1.8, canvas.noise(5, 2)))  # the choroid shows through
    flush = rng.uniform(0.1, 0.3) + rng.uniform(-0.15, 0.15) * smoothstep(6, 12, radius)
    canvas.paint((0.75, 0.53, 0.47), redness * flush * (1 + 0.6 * patches))
    fat = canvas.spot(float(rng.choice([-8, 8])), rng.normal(), 1.8, 2.2) * (1 + 0.4 * canvas.noise(1, 2))
    canvas.paint((0.8, 0.72, 0.55), rng.uniform(-0.2, 0.7) * fat)  # a pinguecula
    for trunks, width, winding, blur, colour, strength in (
        (12, 0.2, 0.25, 0.14, (0.64, 0.42, 0.44), 0.35),  # deep in the sclera
        (30, 0.1, 0.22, 0.045, (0.64, 0.4, 0.39), 0.45),
        (110, 0.04, 0.3, 0.02, (0.66, 0.36, 0.32), 0.55),
        (8, 0.065, rng.uniform(0.35, 0.75), 0.02, (0.62, 0.2, 0.18), 0.7),  # in the conjunctiva
    ):
        count = round(trunks * (0.4 + 0.6 * redness))
        amount = canvas.strokes(vessels(rng, lids, count, width * (1 + congested), winding), blur)
        canvas.paint(
            colour,
            (min(redness + 0.3, 1.1) + congested)
            * strength
            * amount
            * (0.85 + 0.3 * canvas.noise(1.1) + 0.2 * patches),
        )
    # Toward the lids it lies in folds, and in their shadow.
    across: Array = 1.7 * inside + 0.8 * canvas.noise(4.5, 2)
    folds = abs(np.sin(across)) ** 0.6
    canvas.paint((0.56, 0.28, 0.25), (1 - folds) * smoothstep(8.5, 11, radius) * rng.uniform(0, 0.15))
    canvas.paint((0.58, 0.4, 0.33), rng.uniform(0, 0.4) * smoothstep(rng.uniform(0.2, 0.7), 0, inside + 0.1 * patches))
    limbus = radius - anatomy.LIMBUS_RADIUS + 0.05 * canvas.noise(0.9, 2)
    canvas.paint((0.45, 0.44, 0.43), smoothstep(rng.uniform(0.6, 1), -0.1, limbus))
    fine = canvas.noise(0.9, 4)
    canvas.planes *= 1 + 0.01 * canvas.noise(0.22, 2) + 0.016 * fine + 0.02 * patches
    if rng.random() < 0.1:  # marks of ink, for a toric implant's axis
        mark = 6.2 * np.exp(1j * rng.uniform(0, np.pi))
        spots = canvas.spot(mark.real, mark.imag, 0.5, 0.4) + canvas.spot(-mark.real, -mark.imag, 0.4, 0.5)
        canvas.paint((0.25, 0.17, 0.33), 0.8 * smoothstep(0.2, 1.1, spots * (1 + 0.3 * fine)))
    canvas.alpha = blood(canvas, patient, inside, fine) + 0.12 * amount
    canvas.above = fluid(canvas, inside)
    return canvas


def blood(canvas: Canvas, patient: Patient, inside: Array, fine: Array) -> Array:
    """It wells up at the wounds, runs outward in streaks, and pools in the groove at the lids."""
    rng, streaks, winding = canvas.rng, canvas.rays(70, 3), canvas.noise(2.5, 3)
    total = np.zeros_like(inside)
    for wound in patient.wounds:
        for spread, reach, size, flow in (
            (0.15, 6.3, 0.35, rng.random()),
            (0.15, 6.3, 0.3, 0.7),
            (0.12, 7.3, 1.5, rng.random()),
        ):
            place = reach * np.exp(1j * (wound + rng.normal(0, spread)))
            total += flow * canvas.spot(place.real, place.imag, size * rng.uniform(0.8, 1.9), size)
        # A trickle runs from some wounds to the lids.
        aside = np.angle(np.exp(1j * (canvas.turn - wound))) * canvas.radius + 0.5 * winding
        total += max(rng.uniform(-0.6, 0.9), 0) * smoothstep(
            1.2, 0.5, abs(aside) / (0.12 + 0.04 * canvas.radius * rng.random())
        )
    pool = np.exp(-((inside / 0.9) ** 2)) * smoothstep(0.3, 1.6, canvas.noise(9))
    total *= 0.25 + 0.75 * smoothstep(5.7, 6.5, canvas.radius)  # it thins out toward the cornea
    return (total * (0.65 + 0.18 * streaks + 0.2 * fine) + 0.45 * pool * (1 + 0.15 * fine)).clip(0, 1)


def fluid(canvas: Canvas, inside: Array) -> list[Array]:
    """The film's slope in x and y, about 0.5, and how much of it there is. It levels out in puddles and at the lids."""
    deep = np.maximum(smoothstep(1, 2.1, canvas.noise(3.6)), smoothstep(0.7, -0.2, inside + 0.9 * canvas.noise(5)))
    slopes = canvas.slopes(0.1 * canvas.noise(1.5) + 0.004 * canvas.noise(0.35))
    steepness = 0.9 * (1 - deep) + 0.25 * np.sin(2.5 * inside)
    directions = np.cos(canvas.turn), np.sin(canvas.turn)
    return [*(0.5 + 0.5 * (own - steepness * way) for own, way in zip(slopes, directions)), smoothstep(0.4, 0.8, deep)]


def iris(rng: np.random.Generator, patient: Patient) -> Canvas:
    canvas = Canvas((7, 7), 40, IRISES[patient.iris], rng)
    across = (canvas.radius - patient.pupil / 2) / (anatomy.LIMBUS_RADIUS - patient.pupil / 2)
    collarette = across - 0.3 + 0.05 * canvas.rays(40, 9)
    ring = np.exp(-((collarette / 0.22) ** 2)) * (1 + 0.5 * canvas.noise(1.4, 2))
    canvas.paint((0.5, 0.4, 0.22), rng.uniform(0.1, 0.45) * ring)
    canvas.paint((0.17, 0.16, 0.12), 0.4 * smoothstep(1.1, 2.4, canvas.rays(80, 0.25)))  # crypts
    freckles = smoothstep(1.3, 2, canvas.rays(48, 0.3) + 0.3 * canvas.noise(0.2))
    canvas.paint((0.2, 0.1, 0.06), rng.uniform(-0.3, 0.9) * freckles)
    furrows = np.sin(22 * across + 1.5 * canvas.noise(1.5)) * smoothstep(0.3, 0.6, across)
    fibres = rng.uniform(0.3, 1.2) * (0.025 * canvas.rays(240, 0.3) + 0.04 * canvas.rays(50, 0.3))
    fibres += 0.05 * canvas.noise(1.2, 2)
    canvas.planes *= 1 + fibres + 0.04 * furrows + 0.05 * canvas.noise(0.25, 2) + 0.025 * canvas.noise(0.1)
    canvas.planes *= 1 - rng.uniform(0, 0.35) * smoothstep(0.5, 1, across)
    ruff = smoothstep(0.07, 0, across + 0.012 * canvas.rays(150, 9))
    canvas.paint((0.14, 0.08, 0.05), rng.uniform(-0.3, 0.7) * ruff)
    return canvas


def lens(rng: np.random.Generator, patient: Patient) -> Canvas:
    """No colours, but patterns about 0.5: clouds, the cortex's fibres, and a tip's rubble. Its alpha is torn edges."""
    canvas = Canvas((5, 5), 48, (0.5, 0.5, 0.5), rng)
    fibres = (canvas.rays(30, 2.5) + 0.6 * canvas.rays(120, 1)) * smoothstep(0.5, 3, canvas.radius)
    canvas.planes += 0.13 * np.array([canvas.noise(1.6, 4), fibres, canvas.noise(1.3, 4)])
    edges = np.zeros_like(canvas.x)
    for size, width, strength in ((2.2, 0.3, 0.7), (1.1, 0.14, 0.55), (0.5, 0.16, 0.35)):
        level = canvas.noise(size, 3) + 0.25 * fibres  # each edge is sharp on one side, and fades on the other
        edge = np.exp(-abs(level) / np.where(level > 0, width, 0.15 * width))
        edges += strength * edge * smoothstep(-0.7, 0.7, canvas.noise(1.8))
    canvas.alpha = edges
    return canvas


def lashes(canvas: Canvas, lids: Lids, blur: float) -> Array:
    """How much of each pixel they cover. They grow in tufts, and curl."""
    rng, paths = canvas.rng, []
    for tuft in rng.uniform(-np.pi, np.pi, 36):
        lean, curl = rng.normal(0.3, 0.7), rng.normal(0, 1)
        for turn in rng.normal(tuft, 0.04, rng.integers(1, 8)):
            root = (lids.margin(turn) + rng.uniform(1, 2) + 1.2 * np.cos(turn) ** 4) * np.exp(1j * turn)
            headings = turn + rng.normal(lean, 0.25) + np.linspace(0, rng.normal(curl, 0.5), 10)
            segments: Array = rng.uniform(0.06, 0.32) * np.exp(1j * headings)
            points = root + np.cumsum(segments)
            paths.append((np.column_stack([points.real, points.imag]), rng.uniform(0.03, 0.08)))
    return canvas.strokes(paths, blur)


def lids(rng: np.random.Generator, patient: Patient) -> Canvas:
    """Skin stained by iodine, and lashes, under a clear drape that wrinkles. Its alpha is the gloss."""
    tone = np.array([0.76, 0.51, 0.41]) + patient.skin * np.array([-0.26, -0.24, -0.22])
    canvas = Canvas((28, 18), 22, tone.tolist(), rng)
    out = canvas.radius - patient.lids.margin(canvas.turn).astype(np.float32)
    stain, upper = canvas.noise(3.4, 4), 9.2 * patient.lids_high
    iodine = canvas.spot(rng.normal(1, 1.5), upper, 6, 2) * (1 + 0.25 * stain) + 0.4 * canvas.spot(0, -10, 7, 2)
    canvas.paint((0.8, 0.68, 0.56), canvas.spot(0, upper, 7, 2.5) * (1 - patient.iodine))  # wet, and without it pale
    iodine = iodine * patient.iodine
    canvas.paint((0.78, 0.48, 0.14), iodine)
    canvas.paint((0.44, 0.17, 0.04), 0.6 * np.exp(-(((iodine - 0.55) / 0.06) ** 2)))  # where it dried
    # The lids' margins and the corners of the eye are wet mucosa, paler or redder than skin, in soft folds.
    blotches = canvas.noise(4.5, 3)
    width = rng.uniform(0.8, 2.6) + rng.uniform(0.5, 4) * np.cos(canvas.turn) ** 4
    mucosa = smoothstep(1.2, 0.6, (out + 0.25 * stain) / width)
    canvas.paint((0.76, 0.43, 0.37), mucosa)
    canvas.paint((0.82, 0.7, 0.62), mucosa * (rng.uniform(0.1, 0.9) + 0.15 * blotches))
    canvas.paint((0.6, 0.3, 0.27), 0.3 * smoothstep(0.2, 1.8, -blotches))
    canvas.paint((0.68, 0.36, 0.3), rng.uniform(0, 0.7) * smoothstep(rng.uniform(0.4, 1.5), 0, out + 0.15 * blotches))
    capillaries = np.exp(-((canvas.noise(1.1, 3) / 0.25) ** 2)) * smoothstep(-1, 1, canvas.noise(2))
    canvas.paint((0.64, 0.32, 0.28), rng.uniform(0, 0.35) * capillaries + 0.08 * canvas.noise(0.7, 2))
    rolls = canvas.grain(0.9 * out + 0.3 * blotches, 2.5 * canvas.turn)
    canvas.planes *= 1 + rng.uniform(0.01, 0.07) * rolls * mucosa - rng.uniform(0, 0.1) * np.exp(-((rolls / 0.25) ** 2))
    canvas.paint((0.1, 0.06, 0.04), rng.uniform(0.4, 0.9) * lashes(canvas, patient.lids, 0.025))
    window = rng.uniform(3.5, 9)  # how far from the lids the drape's cloth begins
    cloth = smoothstep(window, window + 2, out + 0.4 * stain)
    canvas.paint(DRAPES[rng.integers(len(DRAPES))], 0.85 * cloth)
    # The drape is pulled toward the speculum, so that its wrinkles run along the lids.
    across = canvas.y / (1 - 0.0012 * canvas.x**2).clip(0.6) + 0.25 * canvas.x * rng.normal() + 0.3 * canvas.noise(6)
    wrinkles = canvas.grain(0.55 * across, canvas.x / 9)
    taut = smoothstep(-0.3, 1.2, canvas.noise(7)) * smoothstep(0.5, 3, out)  # elsewhere it lies smooth
    crease = np.exp(-((wrinkles / 0.13) ** 2)) - 0.7 * np.exp(-(((wrinkles - 0.25) / 0.16) ** 2))
    pores = canvas.noise(0.25, 2)
    canvas.planes *= 0.93 + 0.08 * np.tanh(wrinkles) - 0.3 * taut * crease + 0.022 * pores + 0.04 * stain
    seam = np.exp(-(((out - 0.12 + 0.04 * stain) / 0.09) ** 2))
    canvas.paint((0.4, 0.19, 0.15), seam * rng.uniform(0, 0.3) * (1 + canvas.noise(3)))
    roll = 0.9 * smoothstep(-0.2, 1.3, out + 0.12 * canvas.noise(1.6)) - 0.06 * out  # tears fill the groove at the lid
    gloss = canvas.gloss(roll + 0.16 * wrinkles + 0.012 * pores, 0.05) * smoothstep(0.9, 2.2, stain)
    canvas.alpha = gloss * (1 - 0.6 * cloth) + 0.4 * seam * smoothstep(1.2, 2, canvas.noise(0.9, 2))
    return canvas


def tape(rng: np.random.Generator, patient: Patient) -> Canvas:
    """Paper, pulled into creases. Where it is wet, skin and lashes show through. Its alpha is where it sparkles."""
    canvas = Canvas((22, 18), 26, (rng.uniform(0.9, 1.25) * np.array([0.56, 0.55, 0.54])).tolist(), rng)
    out = canvas.radius - patient.lids.margin(canvas.turn).astype(np.float32)
    wet, fibres = canvas.noise(3, 4), canvas.noise(0.12)
    # The speculum pulls it toward the middle of each lid, so its creases run in from the corners.
    across = abs(canvas.y) + rng.uniform(0.2, 0.7) * np.hypot(canvas.x, 4) + 0.25 * canvas.noise(4)
    creases = canvas.grain(1.1 * across, canvas.x / 4) + 0.6 * canvas.grain(5 * across, canvas.x)
    canvas.paint(
        (0.22, 0.17, 0.13),
        rng.uniform(0.2, 0.7) * smoothstep(1, 3, out + 0.5 * wet) * (0.6 - 0.2 * creases + 0.3 * canvas.noise(0.6, 2)),
    )
    canvas.paint((0.12, 0.08, 0.06), 0.5 * lashes(canvas, patient.lids, 0.08))
    from_the_end = (tape_reach(patient.tape, out) - abs(abs(canvas.turn) - np.pi / 2)) * canvas.radius
    soaked = smoothstep(rng.uniform(0.5, 2.5), 0, np.minimum(out, from_the_end) + 0.3 * wet)
    canvas.paint((0.7, 0.48, 0.42), rng.uniform(0.05, 0.4) + 0.1 * wet + rng.uniform(0.1, 0.5) * soaked)
    canvas.paint((0.62, 0.42, 0.36), smoothstep(0.7, 0.05, out + 0.18 * wet))  # its edge lies under tears
    threads = smoothstep(0.85, 1, np.sin(rng.uniform(4, 8) * across)) * smoothstep(-0.5, 1.5, canvas.noise(2.5))
    canvas.planes *= 0.95 + 0.05 * creases + 0.045 * fibres + 0.04 * canvas.noise(0.4) + 0.22 * threads
    canvas.alpha = 0.6 * smoothstep(2, 3.4, fibres + 0.45 * wet + 0.3 * creases)
    return canvas


@lru_cache(4)  # a sweep or a data set loads the same patient again
def painted(seed: int, patient: Patient) -> dict[str, Texture]:
    """All of this patient's, by the name of what paints each."""
    painters = [sclera, lids, iris, lens, *([tape] if patient.has_tape else [])]

    def paint(number: int) -> Texture:
        return painters[number](np.random.default_rng([seed, 3, number]), patient).finished()

    with ThreadPoolExecutor(2) as pool:
        return {painter.__name__: own for painter, own in zip(painters, pool.map(paint, range(len(painters))))}
