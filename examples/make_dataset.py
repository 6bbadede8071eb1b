"""Make a tiny data set with domain randomization, and read it."""

import sofa_plugin

if __name__ == "__main__":  # the workers import this file
    vary = {"iris": ["blue", "brown"], "degrade.light": "0.5..1"}
    outcome = sofa_plugin.make_dataset(
        "out/tiny", count=2, patients=2, phases=["incision"], size=(320, 180), vary=vary, workers=1, overwrite=True
    )
    print("Failed episodes:", outcome.failed)

    frame = sofa_plugin.DataSet("out/tiny", split="train")[0]
    print(frame["mask"].shape, frame["varied"], frame["instruments"][0]["pixel"])
