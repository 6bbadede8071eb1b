"""One field gives an option's keyword, its text and its errors."""

import numpy as np
import pytest

import surreal_native as sn
from sofa_plugin import Recipe, Settings, Simulation
from sofa_plugin.cli import parse
from sofa_plugin.config.run import RunOptions


@pytest.mark.parametrize(
    ("make", "given", "says"),
    [
        (Settings, {"shrink": 7}, "shrink must be a whole number from 1 to 4, got 7"),
        (Settings, {"smoothing": float("nan")}, "smoothing must be from 0 to 1, got nan"),
        (Settings, {"restore": "perhaps"}, "restore must be true or false, got 'perhaps'"),
        (Settings, {"backend": "gpu"}, "backend must be one of auto, cpu, cuda, python, got 'gpu'"),
        (Settings, {"groups": [1]}, "groups must be a list, each a name, got [1]"),
        (Simulation, {"samples": -1}, "samples must be a whole number from 0 to 32, got -1"),
        (Simulation, {"seed": 1.5}, "seed must be a whole number from 0 up, got 1.5"),
        (Recipe, {"fps": 0}, "fps must be from 0.01 to 1000, got 0"),
    ],
)
def test_an_error_says_what_is_expected_and_what_was_given(make, given, says):
    with pytest.raises(sn.InputError) as raised:
        make(**given)
    assert str(raised.value) == says


def test_numpys_values_count_as_pythons():
    given = Settings(seed=np.int64(3), smoothing=np.float32(0.5), restore=np.True_, groups=np.array(["a"]))
    assert given == Settings(seed=3, smoothing=0.5, restore=True, groups=["/a"])


@pytest.mark.parametrize("schema", [Settings, RunOptions, Recipe])
def test_each_default_is_read_back_from_its_text(schema):
    for name in schema.names(textual=True):
        option = schema.options()[name]
        if text := option.format(option.default):
            assert option.checked(option.read(text)) == option.checked(option.default), name


def test_each_option_is_on_the_command_line(capsys):
    for command, schemas in {"view": [Settings], "record": [RunOptions], "dataset": [Recipe]}.items():
        with pytest.raises(SystemExit):
            parse([command, "--help"])
        shown = capsys.readouterr().out
        options = [schema.options()[name] for schema in schemas for name in schema.names(textual=True)]
        assert [x.name for x in options if f"--{x.flag or x.name.replace('_', '-')}" not in shown] == []
