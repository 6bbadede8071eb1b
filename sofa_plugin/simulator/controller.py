"""The adapter to SofaPython3. Importing it loads SurReal's plugin into the running SOFA."""

from typing import Any

import Sofa
import Sofa.Core
import SofaRuntime

from sofa_plugin.installation import FALLBACK_DATA, built_for, require_same_sofa
from sofa_plugin.simulator.hosts import Handler, caught

require_same_sofa()
SofaRuntime.DataRepository.addLastPath(str(FALLBACK_DATA))
SofaRuntime.importPlugin(str(built_for().plugin))


class SurrealController(Sofa.Core.Controller):  # type: ignore[misc]
    """Passes SOFA's events to a handler by name, and has no logic of its own."""

    def __init__(self, name: str, handler: Handler) -> None:
        Sofa.Core.Controller.__init__(self, name=name)
        self.handler: Handler = handler

    def onAnimateBeginEvent(self, event: dict[str, Any]) -> None:
        self._pass("step")

    def onKeypressedEvent(self, event: dict[str, Any]) -> None:
        self._pass(f"key {event['key']}")

    def onScriptEvent(self, event: dict[str, Any]) -> bool:
        return self._pass(event["event_name"])

    def _pass(self, name: str) -> bool:
        try:
            return bool(self.handler(name))
        except BaseException as error:
            if getattr(caught, "errors", None) is None:
                raise
            caught.errors.append(error)
            return False
        finally:
            if name == "close":  # the handler holds the scene, which holds this: Python cannot see that cycle
                self.handler = lambda _: None


def add_listener(node: Any, name: str, handler: Handler) -> SurrealController:
    unique = name if node.getObject(name) is None else f"{name}{len(node.objects)}"  # or SofaPython3 warns
    controller = node.addObject(SurrealController(unique, handler))
    node.addObject("SurrealRelay", name=f"{unique}Relay", target=controller.getLinkPath())
    return controller


def new_root() -> Any:
    """One that the embedded host can adopt."""
    root = Sofa.Core.Node("root")
    root.addObject("SurrealAnchor")
    return root


def log(component: Any, text: str, error: bool) -> None:
    (Sofa.msg_error if error else Sofa.msg_warning)(component, text)
