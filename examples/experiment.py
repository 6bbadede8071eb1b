"""A scripted experiment: dim the lamp step by step while the scene runs, and see what restoration wins back.

./run python examples/experiment.py
"""

import statistics

import sofa_plugin


def main() -> None:
    print("light  visibility  restored")
    optics = {"blur": 0.6, "grain": 0}
    with sofa_plugin.Simulation("cataract", size=(640, 360), optics=optics, restore=True) as simulation:
        for light in (1, 0.7, 0.5, 0.3):
            simulation.attachment.change(degrade={"light": light})
            frames = list(simulation.frames(10))
            before = statistics.fmean(frame.visibility.score for frame in frames)
            after = statistics.fmean(frame.restored_visibility.score for frame in frames if frame.restored_visibility)
            print(f"{light:5.1f}  {before:10.3f}  {after:8.3f}")


if __name__ == "__main__":
    main()
