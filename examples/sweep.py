"""Run a scene at two levels of light, and compare the visibility before and after restoration."""

import sofa_plugin

if __name__ == "__main__":  # the workers import this file
    parameters = {"degrade.light": [1, 0.4]}
    for row in sofa_plugin.sweep(parameters, "organ", frames=3, size=(320, 180), restore=True, workers=1):
        print(f"light {row['degrade.light']}: {row['visibility']:.3f}, restored {row['restored_visibility']:.3f}")
