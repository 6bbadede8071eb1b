"""The eye as a rigid body, held in its socket by springs."""

import numpy as np
from scipy.spatial.transform import Rotation

from sofa_plugin import Node
from sofa_plugin.procedures import Pose

from . import anatomy
from .meshes import Array
from .patient import Patient

CENTRE = np.array([0, 0, anatomy.GLOBE_CENTRE])
TURNING = 1.2e6  # the muscles' stiffness, in µN mm a radian: 100 mN at the limbus would turn the eye by 45°


class Globe(Pose):
    """Lens, capsule and instruments work in the eye's own frame, whose origin is the apex of the cornea."""

    def __init__(self, node: Node, patient: Patient) -> None:
        gaze = Rotation.from_rotvec([-patient.gaze_y, patient.gaze_x, 0], degrees=True)
        self._rest = np.array([[*CENTRE, *gaze.as_quat()]])
        node.addObject("EulerImplicitSolver", rayleighStiffness=0.12)
        node.addObject("CGLinearSolver", iterations=12, tolerance=1e-12, threshold=1e-12)
        self._state = node.addObject("MechanicalObject", name="state", template="Rigid3d", position=self._rest.tolist())
        node.addObject("UniformMass", vertexMass="7.5 7400 58 0 0 0 58 0 0 0 58")
        node.addObject("RestShapeSpringsForceField", points=[0], stiffness=[1.5e5], angularStiffness=[TURNING])
        self._load = node.addObject("ConstantForceField", indices=[0], forces=[[0] * 6])
        super().__init__()
        self._place(self._rest[0])
        self._apex_at_rest = self.to_scene(np.zeros(3))

    def read(self) -> None:
        self._place(self._state.findData("position").value[0])

    def reset(self) -> None:
        self._place(self._rest[0])
        self.push([])

    def push(self, loads: list[tuple[Array, Array]]) -> None:
        """Points and the forces on them, in the eye's frame, for the next step."""
        points, forces = np.array(loads, float).reshape(-1, 2, 3).swapaxes(0, 1)
        total = np.stack([forces, np.cross(points - CENTRE, forces)]).sum(1)
        self._load.findData("forces").value = (total @ self.matrix.T).reshape(1, 6)

    @property
    def decentration(self) -> float:
        """How far the apex has been pushed sideways."""
        return float(np.hypot(*(self.offset - self._apex_at_rest)[:2]))

    def _place(self, pose: Array) -> None:
        self.place(pose[3:], pose[:3], pivot=CENTRE)
