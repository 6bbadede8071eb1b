"""What can go wrong. Each message is one line that names the cause and, where there is one, the fix."""


class SurrealError(Exception):
    """The base of every error that SurReal raises on purpose. Its message is one line.

    Example:
        >>> import surreal_native as sn
        >>> try:
        ...     sn.Degradation(haze=2)
        ... except sn.SurrealError as error:
        ...     print(error)
        haze must be from 0 to 1, got 2
    """


class InputError(SurrealError, ValueError):
    """An argument or a file cannot be used as it is. It is also a `ValueError`.

    Example:
        >>> import surreal_native as sn
        >>> sn.Stylizer("cataract", alpha=7)
        Traceback (most recent call last):
        surreal_native.errors.InputError: alpha must be from 0 to 1, got 7
    """


class UnavailableError(SurrealError, RuntimeError):
    """Something that the call needs is not installed, or not on this machine. It is also a `RuntimeError`.

    Example:
        >>> import surreal_native as sn
        >>> try:
        ...     restorer = sn.Restorer(backend="cuda")
        ... except sn.UnavailableError:
        ...     restorer = sn.Restorer(backend="cpu")
    """


class OutOfMemoryError(SurrealError, MemoryError):
    """The GPU's memory is full. The object that was called can be used again. It is also a `MemoryError`.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> frame = np.full((48, 64, 3), 40, np.uint8)
        >>> try:
        ...     restored = sn.restore(frame)
        ... except sn.OutOfMemoryError:
        ...     restored = sn.restore(frame, backend="cpu")
    """


class SurrealWarning(UserWarning):
    """The work went on, but perhaps not as the user meant it.

    Example:
        >>> import warnings
        >>> import surreal_native as sn
        >>> with warnings.catch_warnings(record=True, action="always", category=sn.SurrealWarning) as caught:
        ...     stylizer = sn.Stylizer("cataract", {1: "iris", 2: "liver"})
        >>> print(caught[-1].message)
        the style has no class liver: those labels stay unchanged
    """
