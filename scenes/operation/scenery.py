"""What the microscope sees of the field: its visual models, kept in step with the mechanics."""

from functools import reduce

import numpy as np
from scipy.spatial import KDTree

from sofa_plugin import Node
from sofa_plugin.scenes.eye import anatomy, bubbles, implant, textures
from sofa_plugin.scenes.eye.capsule import Capsule
from sofa_plugin.scenes.eye.meshes import Array, Mesh, smoothstep
from sofa_plugin.scenes.eye.models import Studio
from sofa_plugin.scenes.operation import instruments
from sofa_plugin.scenes.operation.field import Field
from sofa_plugin.scenes.operation.hand import Hand

HIDDEN = np.array([0.0, 0.0, -12.0])  # within the globe
FILM = 1200  # the most triangles of the capsule that are drawn
EDGE = 0.035  # half the width of the line that a torn edge makes


def loose_triangles(count: int) -> Mesh:
    return Mesh(np.tile(HIDDEN, (3 * count, 1)), np.arange(3 * count).reshape(-1, 3))


def film_of(capsule: Capsule) -> tuple[Array, Array]:
    """All that shows of a clear capsule: its torn edges and its flap, as corners and how much each is an edge."""
    start, end = capsule.points[capsule.edges.T]
    along = end - start
    side = EDGE * np.cross(along, [0, 0, 1]) / np.maximum(np.hypot(*along[:, :2].T), 1e-6)[:, None]
    edges = np.stack([start - side, start + side, end + side, start - side, end + side, end - side], 1).reshape(-1, 3)
    flap = capsule.points[capsule.nodes[capsule.flap & (not capsule.flap_removed)]].reshape(-1, 3)
    corners = np.vstack([edges, flap, np.tile(HIDDEN, (3 * FILM, 1))])[: 3 * FILM]
    return corners + np.array([0, 0, 0.12]), np.arange(3 * FILM) < len(edges)


def pressed_down(iris: Array, hand: Hand) -> Array:
    """The iris's rim gives way under a steep shaft, near its incision. On the far side, a tip goes beneath it."""
    if not hand.inside:
        return iris
    shaft = hand.tip - hand.port
    length = float(np.hypot(*shaft[:2]))
    heading = shaft[:2] / length
    along, aside = np.array([heading, [-heading[1], heading[0]]]) @ (iris - hand.port)[:, :2].T
    depth = np.maximum(iris[:, 2] - hand.port[2] - shaft[2] * along.clip(0, length) / length + 0.1, 0)
    share = (1 - smoothstep(0.5, 1.2, np.hypot(aside, along - along.clip(0, length)))) * (iris[:, :2] @ heading < 0)
    radius = np.hypot(*iris[:, :2].T)
    share *= 1 - smoothstep(1.4, 2, radius - radius.min())
    return iris - np.outer(depth * share, [0, 0, 1])


class Scenery:
    def __init__(self, root: Node, field: Field, studio: Studio, seed: int) -> None:
        self._field, self._studio = field, studio
        patient, rng, add = field.patient, np.random.default_rng([seed, 2]), studio.add
        self._spot, self._reflex = rng.normal([0.5, 0.3], 0.7), rng.normal(np.pi / 2, 0.3)
        self._bubbles = bubbles.Bubbles(rng, patient.wounds)

        # Near things come first, so that what they hide is not shaded.
        tools = root.addChild("Instrument")
        studio.shade(tools, "instrument")
        shapes = {name: instruments.shape(name) for name in instruments.NAMES}
        self._tools = {name: add(tools, name.title(), mesh, None, surface) for name, (mesh, surface) in shapes.items()}
        self._in_view = set(self._tools)
        wire = anatomy.speculum(patient.speculum)
        add(root, "Speculum", wire, "instrument", np.zeros((len(wire.points), 2)), moves=False)
        add(root, "Lids", anatomy.lids(), "skin", textures.lids(rng, patient), moves=False)
        eye = root.addChild("Eye")
        self._sclera = add(eye, "Sclera", anatomy.sclera(), "sclera", textures.sclera(rng, patient))
        self._iris = add(eye, "Iris", anatomy.iris(patient.pupil / 2), "iris", textures.iris(rng, patient))
        lens = eye.addChild("Lens")
        self._lens = add(lens, "Visual", field.lens.face, "lens", textures.lens(rng))
        self._under_iris = KDTree(self._lens.rest[:, :2]).query(self._iris.rest[:, :2])[1]
        mesh, rim = implant.flat()
        self._implant = add(lens, "Implant", mesh, "film", np.column_stack([rim, 0 * rim]), see_through=True)
        self._capsule = add(lens, "Capsule", loose_triangles(FILM), "film", np.zeros((3 * FILM, 2)), see_through=True)
        self._cornea = add(eye, "Cornea", anatomy.cornea(), "cornea", see_through=True)
        squares = loose_triangles(2 * bubbles.COUNT), "bubble", np.tile(bubbles.CORNERS, (bubbles.COUNT, 1))
        self._air = add(eye, "Bubbles", *squares, see_through=True)
        # The conjunctiva follows the globe at the limbus, and stays behind in the corners of the eye.
        rest = self._sclera.rest
        self._slack = (smoothstep(7, 13, np.hypot(*rest[:, :2].T)) * (rest[:, 2] > anatomy.FORNIX - 0.5))[:, None]

    def show(self, time: float) -> None:
        field, amounts, to_scene = self._field, self._field.amounts, self._field.globe.to_scene
        self._show_instruments()
        rest = self._sclera.rest
        self._sclera.move(to_scene(rest) * (1 - self._slack) + rest * self._slack)
        self._cornea.move(to_scene(self._cornea.rest))
        face, filled = field.lens.surface()
        iris = reduce(pressed_down, field.hands.values(), self._iris.rest)
        floor = np.minimum(face[self._under_iris, 2] + 0.1, self._iris.rest[:, 2])  # or the lens would show through
        self._iris.move(to_scene(np.column_stack([iris[:, :2], np.maximum(iris[:, 2], floor)])))
        self._lens.move(to_scene(face), np.column_stack([filled, 0 * filled]))
        corners, edge = film_of(field.capsule)
        self._capsule.move(to_scene(corners), np.column_stack([0.55 * edge, ~edge]))
        flat, stages = self._implant.rest, (amounts["delivered"], amounts["unfolded"])
        self._implant.move(to_scene(implant.placed(flat, *field.nozzle, *stages) if stages[0] else 0 * flat + HIDDEN))
        self._air.move(to_scene(self._bubbles.corners(time, amounts["viscoelastic"])))
        self._studio.publish(self._state())

    def _show_instruments(self) -> None:
        held = {hand.tool: hand for hand in self._field.hands.values() if hand.tool}
        for name in self._in_view - held.keys():
            self._tools[name].move(0 * self._tools[name].rest + HIDDEN)
        for name, hand in held.items():
            points = np.einsum("ij,jk->ik", instruments.shape(name, hand.active).mesh.points, hand.axes) + hand.tip
            self._tools[name].move(self._field.globe.to_scene(points))
        self._in_view = set(held)

    def _state(self) -> Array:
        """As common.glsl reads it."""
        field, patient, amounts = self._field, self._field.patient, self._field.amounts
        to_eye = np.column_stack([field.globe.matrix.T, field.globe.to_eye(np.zeros(3))])
        lamp = [*self._spot, patient.spot / 2, patient.lamp]
        lens = [(patient.grade - 1) / 4, field.lens.removed(), amounts["wave"], amounts["unfolded"]]
        wounds = [part(turn) for turn in patient.wounds for part in (np.cos, np.sin)]
        cuts = [amounts["keratome"], amounts["lancet"], 2.2 * amounts["blood"] ** 0.5, amounts["viscoelastic"]]
        return np.vstack(
            [to_eye, lamp, lens, wounds, cuts, [np.cos(self._reflex), np.sin(self._reflex), patient.pupil / 2, 0]]
        )
