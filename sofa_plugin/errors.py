import traceback

from surreal_native import SurrealError


class SceneError(SurrealError):
    """A scene cannot be loaded, or shows nothing to record."""


def place_of(error: BaseException) -> str:
    return "".join(f"{last.filename}, line {last.lineno}" for last in traceback.extract_tb(error.__traceback__)[-1:])


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, SurrealError) else f"{type(error).__name__}: {error} ({place_of(error)})"
