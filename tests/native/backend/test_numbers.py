import numpy as np
import pytest

import surreal_native as sn


def test_a_number_in_range_comes_back_as_a_float():
    assert [repr(sn.as_number("alpha", value, 0, 1)) for value in (0, np.float32(0.5), 1)] == ["0.0", "0.5", "1.0"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sn.as_number("alpha", np.int64(7), 0, 1), "alpha must be from 0 to 1, got 7"),
        (lambda: sn.as_number("alpha", np.nan, 0, 1), "alpha must be from 0 to 1, got nan"),
        (lambda: sn.as_number("alpha", "1", 0, 1), "alpha must be a number from 0 to 1, got '1'"),
        (lambda: sn.as_number("alpha", True, 0, 1), "alpha must be a number from 0 to 1, got True"),
        (lambda: sn.Stylizer("cataract", shrink=1.5), "shrink must be a whole number from 1 to 4, got 1.5"),
        (lambda: sn.RandomBlend("7"), "a random blend's seed must be a whole number from 0 up, got '7'"),
    ],
)
def test_an_error_says_the_rule_and_the_value(call, message):
    with pytest.raises(sn.InputError) as caught:
        call()
    assert str(caught.value) == message
