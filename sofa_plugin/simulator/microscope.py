"""An operating microscope for any scene: a camera that looks down the z axis, and what is known of its lamp."""

import math
from collections.abc import Sequence

import numpy as np

from sofa_plugin.config.schema import require_among
from sofa_plugin.simulator.events import on_reset, on_step
from sofa_plugin.simulator.hosts import Node
from surreal_native import Clinic, Style, as_number

# The least, the neutral and the greatest value of each number.
LIMITS = {
    "zoom": (0.5, 1, 3),
    "aim_x": (-30, 0, 30),
    "aim_y": (-30, 0, 30),
    "roll": (-360, 0, 360),
    "drift": (0, 0, 10),
    "focus_height": (-20, 0, 20),
    "lamp": (0.3, 1, 2),
    "spot": (8, 60, 60),
    "spot_x": (-30, 0, 30),
    "spot_y": (-30, 0, 30),
    "ambient": (0, 0.2, 1),
    "reflex": (0, 0.5, 1),
}
FIELD = 26
REFLECTIONS = ((0, 0.3, 0.17), (-0.2, -0.3, 0.11), (0.25, -0.3, 0.11))  # of a main lamp and two coaxial ones
DRIFT_RATES = np.array([[0.031], [0.083], [0.19]])  # in hertz
DRIFT_SHARES = np.array([0.6, 0.3, 0.1])


class Microscope:
    """Adds a camera named Microscope to a scene, set as a clinic sets its own. It looks down the z axis.

    The seed draws each number from the clinic's range, unless it is given. Lengths are in the scene's units, which a
    matched clinic takes to be millimetres. x and y run right and up in the image. The microscope places the camera
    and lets it drift, until something else moves that camera. The lamp's numbers are for the scene's own shaders.

    Args:
        root: the scene's root node.
        clinic: a matched `Style`, or its `clinic`. Without one, all numbers are neutral.
        seed: draws the numbers and the drift.
        target: the point that is in the middle of the image and in focus, at neutral numbers.
        distance: from the target to the camera.
        field: the height of the field of view at a zoom of 1.
        **numbers: any of `zoom`; `aim_x` and `aim_y`, from the target to the middle of the image; `roll`, by which the
            scene appears turned clockwise, in degrees; `drift`, how far the aim wanders; `focus_height`, above the
            target; `lamp`, its brightness; `spot`, the diameter that it lights; `spot_x` and `spot_y`, from the middle
            of the image; `ambient`, the share of the light that falls outside the spot; and `reflex`, from 0 to 1,
            how much light the retina sends back.

    Attributes:
        numbers: the value of each.
        focus: the distance that is in focus, for the setting `focus`.
        reflections: (N, 3), the lamp's images on the cornea, as x and y in the scene's axes, and a radius.
        spot_centre: x and y of the middle of the lit area now, in the scene's axes.

    Example:
        >>> import sofa_plugin
        >>> def createScene(root, seed, clinic=None):
        ...     root.addObject("OglModel", position=[[0, 0, 0], [9, 0, 0], [0, 9, 0]], triangles=[[0, 1, 2]])
        ...     microscope = sofa_plugin.Microscope(root, clinic, seed, zoom=2)
        ...     sofa_plugin.attach(root, classes={"/*": "iris"}, focus=microscope.focus)
        >>> with sofa_plugin.Simulation(createScene, (64, 48), style="any-clinic") as simulation:
        ...     simulation.camera.getName()
        'Microscope'
    """

    NUMBERS = tuple(LIMITS)

    def __init__(
        self,
        root: Node,
        clinic: Style | Clinic | None = None,
        seed: int = 0,
        *,
        target: Sequence[float] = (0, 0, 0),
        distance: float = 190,
        field: float = FIELD,
        **numbers: float,
    ) -> None:
        clinic = (clinic.clinic if isinstance(clinic, Style) else clinic) or Clinic()
        chosen = clinic.draw(clinic.microscope, seed) | numbers
        require_among("number of a microscope", chosen, LIMITS)
        self.numbers = {
            name: as_number(name, chosen.get(name, neutral), least, most)
            for name, (least, neutral, most) in LIMITS.items()
        }
        self.focus = distance - self.numbers["focus_height"]
        roll = math.radians(self.numbers["roll"])
        self._axes = np.array([[math.cos(roll), math.sin(roll)], [-math.sin(roll), math.cos(roll)]])
        self.reflections = np.array(clinic.reflections or REFLECTIONS, float)
        self.reflections[:, :2] = self.reflections[:, :2] @ self._axes
        rng = np.random.default_rng([seed, 11])
        self._rates = math.tau * DRIFT_RATES * rng.uniform(0.7, 1.3, (3, 2))
        self._offsets = rng.uniform(0, math.tau, (3, 2))
        self._above = np.add(target, [0, 0, distance])
        self._position = self._position_at(0)
        self._camera = root.addObject(
            "InteractiveCamera",
            name="Microscope",
            position=self._position.tolist(),
            orientation=[0, 0, math.sin(roll / 2), math.cos(roll / 2)],
            distance=distance,
            fieldOfView=2 * math.degrees(math.atan(field / self.numbers["zoom"] / 2 / distance)),
        )
        on_step(root, lambda time: self._move(time + root.findData("dt").value))
        on_reset(root, lambda: self._move(0))

    @property
    def spot_centre(self) -> tuple[float, float]:
        x, y = self._position[:2] + np.array([self.numbers["spot_x"], self.numbers["spot_y"]]) @ self._axes
        return float(x), float(y)

    def _position_at(self, time: float) -> np.ndarray:
        wander = self.numbers["drift"] * DRIFT_SHARES @ np.sin(self._rates * time + self._offsets)
        aim = wander + np.array([self.numbers["aim_x"], self.numbers["aim_y"]])
        return self._above + np.append(aim @ self._axes, 0)

    def _move(self, time: float) -> None:
        data = self._camera.findData("position")
        where = np.ravel(data.value)
        undisturbed = any(abs(where - ours).max() < 1e-3 for ours in (self._position, self._position_at(0)))
        if self.numbers["drift"] and undisturbed:
            self._position = self._position_at(time)
            data.value = self._position.tolist()
