"""What the microscope sees of the field: its visual models, kept in step with the mechanics."""

import numpy as np

from sofa_plugin import Microscope, Node

from ..eye import anatomy, bubbles, implant, textures
from ..eye.capsule import Capsule
from ..eye.meshes import Array, Mesh, radii_of, smoothstep
from ..eye.models import Studio
from ..eye.patient import IRISES
from . import instruments
from .assistant import Assistant
from .field import Field
from .iris_view import IrisView
from .lens_view import LensView
from .operation import Operation
from .smears import Smears

HIDDEN = np.array([0.0, 0.0, -12.0])  # within the globe
FILM = 1200  # the most triangles of the capsule that are drawn
EDGE = 0.035  # half the width of the line that a torn edge makes
# Each surgeon has a set of instruments: the colour and the opacity of its sleeves, and the tint of its titanium.
SLEEVES = ((0.6, 0.6, 0.56, 0.15), (0.6, 0.6, 0.56, 0.4), (0.15, 0.35, 0.55, 0.4), (0.35, 0.1, 0.35, 0.45))
METALS = ((0.8, 0.78, 0.75), (0.7, 0.7, 0.7), (0.5, 0.25, 0.6), (0.3, 0.45, 0.8), (0.85, 0.7, 0.35))


def loose_triangles(count: int) -> Mesh:
    return Mesh(np.tile(HIDDEN, (3 * count, 1)), np.arange(3 * count).reshape(-1, 3))


def film_of(capsule: Capsule) -> tuple[Array, Array]:
    """All that shows of a clear capsule: its torn edges and its flap, as corners and how much each is an edge."""
    start, end = capsule.points[capsule.edges.T]
    along = end - start
    lengths: Array = np.maximum(radii_of(along), 1e-6)
    across: Array = np.cross(along, [0, 0, 1])
    side: Array = EDGE * across / lengths[:, None]
    edges = np.stack([start - side, start + side, end + side, start - side, end + side, end - side], 1).reshape(-1, 3)
    flap = capsule.points[capsule.nodes[capsule.flap & (not capsule.flap_removed)]].reshape(-1, 3)
    corners = np.vstack([edges, flap, np.tile(HIDDEN, (3 * FILM, 1))])[: 3 * FILM]
    return corners + np.array([0, 0, 0.12]), np.arange(3 * FILM) < len(edges)


def harm(field: Field) -> Array:
    """The rows of common.glsl's state that show the complications."""
    posterior, nucleus, iris, slip = field.posterior, field.nucleus, field.iris, field.lens.slip
    hole, puncture = (99 if place is None else place for place in (posterior.hole, field.puncture))
    return np.array(
        [
            [hole.real, hole.imag, posterior.size, posterior.vitreous],
            [iris.worst.real, iris.worst.imag, iris.damage.max(), field.wounds["main"].burn],
            [slip.real, slip.imag, 1 - nucleus.left - nucleus.removed, nucleus.turn],
            [puncture.real, puncture.imag, field.fluidics.bulge * field.wetness, field.lens.ring],
        ]
    )


class Scenery:
    def __init__(self, root: Node, operation: Operation, microscope: Microscope, studio: Studio, seed: int) -> None:
        self._operation, self._microscope = operation, microscope
        self._field = field = operation.field
        self._studio = studio
        patient = field.patient
        add, painted = studio.add, textures.painted(seed, patient)
        rng = np.random.default_rng([seed, 2])
        self._crescent = rng.choice([-1, 1]) * rng.normal(np.pi / 2, 0.4)
        self._arcus = rng.random() ** 2
        self._polish = rng.uniform(0.15, 1)
        self._finish = [SLEEVES[rng.integers(len(SLEEVES))], (*METALS[rng.integers(len(METALS))], 0)]
        self._makes = {name: rng.uniform(-1, 1) for name in (*instruments.NAMES, *instruments.ASSISTING, "glove")}
        self._assistant = Assistant(rng, patient.wounds)
        self._lens_view = view = LensView(field, rng)
        self._smears = Smears()
        self._bubbles = bubbles.Bubbles(rng, patient.wounds)

        # Near things come first, so that what they hide is not shaded.
        tools = root.addChild("Instrument")
        studio.shade(tools, "instrument")
        shapes = {
            name: instruments.shape(name)
            for name in (*instruments.NAMES, *instruments.ASSISTING, *instruments.RESCUING)
        }
        self._tools = {name: add(tools, name.title(), mesh, None, surface) for name, (mesh, surface) in shapes.items()}
        finger, surface = instruments.shape("glove")
        self._tools["glove"] = add(root, "Glove", finger, "instrument", surface)
        self._in_view = set(self._tools)
        wire = patient.lids.speculum(patient.speculum, rng.uniform(0.65, 1))
        add(root, "Speculum", wire, "instrument", np.zeros((len(wire.points), 2)), moves=False)
        add(root, "Lids", patient.lids.mesh(), "skin", painted["lids"], moves=False)
        tape = patient.lids.tape(patient.tape * patient.has_tape)
        add(root.getChild("Lids"), "Tape", tape, "skin", painted.get("tape", tape.points[:, :2]), moves=False)
        eye = root.addChild("Eye")
        self._sclera = add(eye, "Sclera", anatomy.sclera(), "sclera", painted["sclera"])
        self._iris_view = IrisView(field, rng)
        self._iris = add(eye, "Iris", self._iris_view.mesh, "iris", painted["iris"])
        lens = eye.addChild("Lens")
        self._nucleus = add(lens, "Nucleus", view.nucleus, "lens", painted["lens"])
        self._lens = add(lens, "Visual", view.face, "lens", painted["lens"])
        self._shows_nucleus = True
        mesh, rim = implant.flat()
        self._implant = add(lens, "Implant", mesh, "film", np.column_stack([rim, 0 * rim]), transparent=True)
        self._capsule = add(lens, "Capsule", loose_triangles(FILM), "film", np.zeros((3 * FILM, 2)), transparent=True)
        self._cornea = add(eye, "Cornea", anatomy.cornea(), "cornea", transparent=True)
        squares = loose_triangles(2 * bubbles.COUNT), "bubble", np.tile(bubbles.CORNERS, (bubbles.COUNT, 1))
        self._air = add(eye, "Bubbles", *squares, transparent=True)
        band, depths = patient.lids.tears(rng)
        add(eye, "Tears", band, "tears", depths, moves=False, transparent=True)
        bands = self._smears.mesh
        self._blur = add(root, "Blur", bands, "smear", 0 * bands.points[:, :2], transparent=True)
        # The conjunctiva follows the globe at the limbus, and stays behind in the corners of the eye.
        rest = self._sclera.rest
        in_front: Array = rest[:, 2] > anatomy.FORNIX - 0.5
        self._slack: Array = np.where(in_front, smoothstep(7, 13, radii_of(rest)), 0)[:, None]

    def show(self, time: float) -> None:
        field = self._field
        to_scene = field.globe.to_scene
        self._show_instruments(time)
        rest = self._sclera.rest
        self._sclera.move(to_scene(rest) * (1 - self._slack) + rest * self._slack)
        self._cornea.move(to_scene(self._cornea.rest))
        face, surface = self._lens_view.face_now()
        self._iris.move(to_scene(self._iris_view.points(face)))
        self._lens.move(to_scene(face), surface)
        if pieces := self._lens_view.nucleus_now():
            self._nucleus.move(to_scene(pieces[0]), pieces[1])
        elif self._shows_nucleus:
            self._nucleus.move(0 * self._nucleus.rest + HIDDEN)
        self._shows_nucleus = bool(pieces)
        corners, edge = film_of(field.capsule)
        self._capsule.move(to_scene(corners), np.column_stack([0.55 * edge, ~edge]))
        self._implant.move(to_scene(self._implant_points()))
        self._air.move(to_scene(self._bubbles.corners(time, field.wetness)))
        self._studio.publish(self._state(time))

    def _implant_points(self) -> Array:
        flat, field = self._implant.rest, self._field
        return (
            implant.placed(flat, field.implant, field.implant_offset) if field.implant.delivered else 0 * flat + HIDDEN
        )

    def _show_instruments(self, time: float) -> None:
        operation, hands = self._operation, self._field.hands.values()
        to_scene = self._field.globe.to_scene
        held = {hand.tool: self._posed(hand.tool, hand.tip, hand.axes, hand.active) for hand in hands if hand.tool}
        # Nothing gets in a trainee's way.
        visits = self._assistant.poses(time, operation.phase, operation.progress()) if operation.duration else {}
        shown = held | {name: self._posed(name, *pose, False) for name, pose in visits.items()}
        for name in self._in_view - shown.keys():
            self._tools[name].move(0 * self._tools[name].rest + HIDDEN)
        for name, (points, tip, axes) in shown.items():
            self._tools[name].move(to_scene(points @ axes + tip))
        self._in_view = set(shown)
        corners, surface = self._smears.bands(time, held)
        self._blur.move(to_scene(corners), surface)

    def _posed(self, name: str, tip: Array, axes: Array, active: bool) -> tuple[Array, Array, Array]:
        return instruments.variant(name, active, self._makes.get(name, 0)), tip, axes

    def _state(self, time: float) -> Array:
        """As common.glsl reads it."""
        field, microscope = self._field, self._microscope
        patient, numbers = field.patient, microscope.numbers
        to_eye = np.column_stack([field.globe.matrix.T, field.globe.from_scene(np.zeros(3))])
        lamp = [*microscope.spot_centre, numbers["spot"] / 2, numbers["lamp"]]
        lens = [(patient.grade - 1) / 4, field.lens_removed, field.wave, time]
        wounds = [part(turn) for turn in patient.wounds for part in (np.cos, np.sin)]
        blood = 1.5 * patient.bleeding * field.blood**0.5 * (1 + 0.3 * np.sin(0.8 * time))  # it is rinsed off
        cuts = [field.wounds["main"].cut, field.wounds["second"].cut, blood, field.wetness]
        crescent = self._crescent + 0.5 * np.sin(0.37 * time)
        reflex = [np.cos(crescent), np.sin(crescent), patient.pupil / 2, numbers["reflex"]]
        shadow = 0.3 + 0.3 * np.sin(0.9 * time + 20 * self._polish)
        reflections = np.vstack([microscope.reflections, np.tile([99, 99, 0.1], (2, 1))])[:3]
        light = np.column_stack([reflections, [numbers["ambient"], self._polish, shadow]])
        return np.vstack(
            [
                to_eye,
                lamp,
                lens,
                wounds,
                cuts,
                reflex,
                light,
                self._finish,
                [*IRISES[patient.iris], self._arcus],
                harm(field),
            ]
        )
