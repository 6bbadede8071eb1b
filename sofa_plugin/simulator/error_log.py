"""A live scene goes on after an error. SOFA's log gets each one once."""

from sofa_plugin.errors import describe, place_of
from sofa_plugin.simulator.hosts import Component, log
from surreal_native import SurrealError


class ErrorLog:
    """`error` is that of the last draw. A host that raises it itself switches `logging` off."""

    def __init__(self, component: Component) -> None:
        self.error: Exception | None = None
        self.logging = True
        self._component = component
        self._logged: set[str] = set()

    def fail(self, error: Exception) -> None:
        self.error = error
        if self.logging:
            # A callback's message may differ every time; its place does not.
            self.once(describe(error), error=True, kind=None if isinstance(error, SurrealError) else place_of(error))

    def once(self, text: str, *, error: bool, kind: str | None = None) -> None:
        if (kind or text) not in self._logged:
            self._logged.add(kind or text)
            log(self._component, text, error=error)
