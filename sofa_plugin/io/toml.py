"""The small TOML files that users write."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomli

from surreal_native import InputError

MAX_BYTES = 2**20


def read_toml[Result](path: Path, build: Callable[[dict[str, Any]], Result]) -> Result:
    """What `build` makes of its content. Any error names the file."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is too large: it may have {MAX_BYTES:,} bytes")
    try:
        return build(tomli.loads(path.read_text("utf-8-sig")))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as that") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML that can be read: {error}") from None
