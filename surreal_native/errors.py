"""What can go wrong. Each message is one line that names the cause and, where there is one, the fix."""


class SurrealError(Exception):
    """The base of every error that SurReal raises on purpose."""


class InputError(SurrealError, ValueError):
    """An argument or a file cannot be used as it is."""


class UnavailableError(SurrealError, RuntimeError):
    """Something that the call needs is not installed, or not on this machine."""


class OutOfMemoryError(SurrealError, MemoryError):
    """The GPU's memory is full. The object that was called can be used again."""


class SurrealWarning(UserWarning):
    """The work went on, but perhaps not as the user meant it."""
