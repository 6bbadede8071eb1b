"""The embedded host's native module, started on first use."""

import os
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from sofa_plugin.installation import FALLBACK_DATA, built_for, require_same_sofa
from surreal_native import UnavailableError


@cache
def host() -> Any:
    build = built_for()
    require_same_sofa()
    # SOFA reads this as its libraries load, and cannot load a scene if it names another installation.
    in_this_environment = (Path(sys.base_prefix) / "lib" / f"libSofa.Core.so.{build.version}").exists()
    os.environ["SOFA_ROOT"] = sys.base_prefix if in_this_environment else str(build.prefix)
    try:
        module = import_module("sofa_plugin._host")
        module.start_sofa(str(build.plugin), str(FALLBACK_DATA))
    except (ImportError, RuntimeError) as error:
        raise UnavailableError(f"SOFA's libraries do not load ({error}): build SurReal again") from None
    return module
