"""Bloom filters for SQLite. `load(connection)` adds them to a connection."""

import sqlite3
import sys
from pathlib import Path
from typing import Protocol

__all__ = ["load", "loadable_path"]

_SUFFIX = {"darwin": ".dylib", "win32": ".dll"}.get(sys.platform, ".so")
_LIBRARY = Path(__file__).resolve().with_name("bloom" + _SUFFIX)


class _Connection(Protocol):
    def enable_load_extension(self, enable: bool, /) -> None: ...
    def load_extension(self, path: str, /) -> None: ...


def loadable_path() -> str:
    """Return the path of the extension's library, for a driver that loads it itself."""
    return str(_LIBRARY)


def load(connection: _Connection) -> None:
    """Add bloom to one connection, and leave the loading of extensions switched off.

    Raises sqlite3.NotSupportedError on a Python that was built unable to load extensions.
    """
    if not hasattr(connection, "enable_load_extension"):
        if isinstance(connection, sqlite3.Connection):
            raise sqlite3.NotSupportedError(
                f"sqlite_bloom: this Python ({sys.executable}) cannot load SQLite extensions. "
                "Use one that can, such as Debian's or conda-forge's, or build it again with "
                "--enable-loadable-sqlite-extensions (in PYTHON_CONFIGURE_OPTS for pyenv)."
            )
        raise TypeError(
            f"sqlite_bloom.load needs a sqlite3.Connection, got {type(connection).__name__}"
        )
    connection.enable_load_extension(True)
    try:
        # SQLite adds the suffix. Given one, some versions hide why a load failed.
        connection.load_extension(_LIBRARY.with_suffix("").as_posix())
    finally:
        connection.enable_load_extension(False)
