from surreal_native import SurrealError


class SceneError(SurrealError):
    """A scene cannot be loaded, or shows nothing to record."""
