"""A bare sphere, as a scene that knows nothing of SurReal."""

import numpy as np
import trimesh

import sofa_plugin

MESH = trimesh.creation.icosphere(3)
XML = """<Node name="root" dt="0.02" gravity="0 0 0"><Node name="Ball">
<OglModel name="model" position="{}" triangles="{}" color="0.8 0.3 0.3 1"/></Node></Node>"""


def save(path):
    path.write_text(
        XML.format(" ".join(map(str, (MESH.vertices * [1, 0.7, 0.5]).flat)), " ".join(map(str, MESH.faces.flat)))
    )
    return path


def createScene(root, turning=0.0, moving=0.0):
    """It turns about y, or moves along x."""
    root.findData("dt").value = 1 / 30
    root.addObject("InteractiveCamera", name="eye", position=[0, 0, 3], lookAt=[0, 0, 0])
    ball = root.addChild("Ball")
    state = ball.addObject("MechanicalObject", name="state", position=MESH.vertices)
    visual = ball.addChild("Visual")
    visual.addObject("OglModel", name="model", position=MESH.vertices, triangles=MESH.faces, color=[0.5, 0.2, 0.2, 1])
    visual.addObject("IdentityMapping")

    def move(time):
        turn = trimesh.transformations.rotation_matrix(turning * (time + 1 / 30), [0, 1, 0])[:3, :3]
        state.position.value = MESH.vertices @ turn.T + np.array([moving * (time + 1 / 30), 0, 0])

    sofa_plugin.on_step(root, move)


def simulation(size=(320, 240), arguments=None, **options):
    return sofa_plugin.Simulation(createScene, size, arguments=arguments or {}, **options)
