"""Run a scene with more and more haze, and compare the visibility."""

import sofa_plugin

if __name__ == "__main__":  # the workers import this file
    rows = sofa_plugin.sweep({"degrade.haze": [0, 0.3, 0.6]}, "organ", frames=3, size=(320, 180), workers=1)
    for row in rows:
        print(f"haze {row['degrade.haze']}: visibility {row['visibility']:.3f}")
