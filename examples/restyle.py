"""Record once, and then give the same frames the styles of two surgeries."""

import sofa_plugin

sofa_plugin.record("cataract", "out/once", frames=3, size=(320, 180), save=["raw", "labels"], overwrite=True)

for surgery in ("case5013", "case5316"):
    result = sofa_plugin.stylize("out/once", f"out/{surgery}", weights=surgery, alpha=1, overwrite=True)
    print(result["files"])
