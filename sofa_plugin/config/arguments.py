"""Checks what Python can pass to a command's function, but a command line cannot."""

import inspect
from collections.abc import Callable
from functools import wraps

import numpy as np

from surreal_native import InputError


def command[**Arguments, Result](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A switch takes only a truth value, as overwrite="no" would be true. None stands for an empty list."""
    defaults = {name: parameter.default for name, parameter in inspect.signature(function).parameters.items()}

    @wraps(function)
    def checked(*positional: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        for name, value in list(keywords.items()):
            if isinstance(defaults.get(name), bool) and not isinstance(value, int | np.bool_):
                raise InputError(f"{name} must be true or false, got {value!r}")
            if name == "progress" and not (value is None or callable(value)):
                raise InputError(f"progress must be a function such as tqdm.tqdm, got {value!r}")
            if value is None and defaults.get(name) == ():
                del keywords[name]
        return function(*positional, **keywords)

    return checked
