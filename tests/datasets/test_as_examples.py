"""Our own data sets, as input to `style fit` and `stylize`."""

import numpy as np
import pytest

from sofa_plugin import DataSet
from sofa_plugin.processing.examples import Examples

pytestmark = pytest.mark.slow


def test_a_data_set_gives_its_frames_with_its_tables_classes(ring_set):
    data = DataSet(ring_set, streams=["image", "mask"])
    names = {data.table.background: "", **{entry.value: name.lower() for name, entry in data.table.classes.items()}}
    expected = {f"{item['seed']:06d}_{item['frame']:06d}": item for item in data}
    train = [name for name, item in expected.items() if item["split"] == "train"]
    for path, frames in ((ring_set, expected), (ring_set / "images", expected), (ring_set / "images/train", train)):
        examples = Examples([path])
        assert sorted(pick.name for pick in examples.picks) == sorted(frames)
    classes = np.array(["", *examples.classes.values()])
    for example in examples:
        item = expected[example.frame.name]
        assert np.array_equal(example.frame.image, item["image"])
        assert np.array_equal(classes[example.labels], np.vectorize(names.get, [object])(item["mask"]))
