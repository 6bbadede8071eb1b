"""Small SOFA scenes whose images are known."""

import numpy as np

import sofa_plugin

DISTANCE = 10


def add_camera(root, **data):
    return root.addObject("InteractiveCamera", position=[0, 0, DISTANCE], lookAt=[0, 0, 0], **data)


def glowing(colour, alpha=1):
    """A material of exactly this colour, whatever the light."""
    emissive = " ".join(str(value / 255) for value in colour)
    return f"m Diffuse 1 0 0 0 {alpha} Ambient 1 0 0 0 1 Specular 0 0 0 0 1 Emissive 1 {emissive} 1 Shininess 0 1"


def add_square(node, name="iris", centre=(0, 0, 0), half=1, colour=(255, 0, 0), alpha=1, **data):
    corners = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) * half + centre
    data = {"material": glowing(colour, alpha), "triangles": [[0, 1, 2], [0, 2, 3]], **data}
    return node.addObject("OglModel", name=name, position=corners, **data)


def add_shader(node, folder, passive=False, **stages):
    """An OglShader that paints green, but for the source of the stages given, such as `Vertex`."""
    plain = {
        "Vertex": "void main() { gl_Position = ftransform(); }",
        "Fragment": "void main() { gl_FragColor = vec4(0, 1, 0, 1); }",
    }
    files = {}
    for stage, source in (plain | stages).items():
        path = folder / f"shader.{stage.lower()}"
        if not path.exists():  # SOFA compiles a file again whenever it is written
            path.write_text(f"#version 150 compatibility\n{source}\n")
        files[f"file{stage}Shaders"] = [str(path)]
    return node.addObject("OglShader", name="shader", passive=passive, **files)


def add_beam(root, name="Iris", **model):
    """An elastic beam that is held at one end and sags; with `model`, the Data of an OglModel of it."""
    beam = root.addChild(name)
    beam.addObject("EulerImplicitSolver")
    beam.addObject("CGLinearSolver", iterations=25, tolerance=1e-9, threshold=1e-9)
    beam.addObject("RegularGridTopology", name="grid", n=[9, 3, 3], min=[-3, -0.5, -0.5], max=[3, 0.5, 0.5])
    beam.addObject("MechanicalObject", name="state")
    beam.addObject("UniformMass", totalMass=1)
    beam.addObject("HexahedronFEMForceField", youngModulus=600, poissonRatio=0.3)
    beam.addObject("FixedProjectiveConstraint", indices=list(range(0, 81, 9)))
    if model:
        visual = beam.addChild("Visual")
        visual.addObject("OglModel", name="model", **model)
        visual.addObject("IdentityMapping")
    return beam


def simulate(build, size=(160, 120), **settings):
    """A Simulation of build(root), with the usual camera."""

    def createScene(root):
        add_camera(root)
        build(root)

    return sofa_plugin.Simulation(createScene, size, **settings)


def first_frame(build, **settings):
    """The first frame, and each label's id by its path."""
    with simulate(build, **settings) as simulation:
        return next(simulation.frames(1)), {label.name: label.id for label in simulation.labels}
