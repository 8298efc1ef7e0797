"""Builds the wheel with make and the standard library alone, so that pip fetches nothing.

pip calls `build_wheel` (PEP 517). `make packages` runs this file on a library that it has built.
"""

from __future__ import annotations

import argparse
import base64
import ctypes
import hashlib
import platform
import re
import shutil
import stat
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

METADATA = """\
Metadata-Version: 2.1
Name: sqlite-bloom
Version: {version}
Summary: Bloom filters for SQLite
Requires-Python: >=3.9
Classifier: Topic :: Database
Classifier: Typing :: Typed
Description-Content-Type: text/markdown

{readme}"""

WHEEL = """\
Wheel-Version: 1.0
Generator: sqlite-bloom
Root-Is-Purelib: false
"""


def read_version() -> str:
    header = (ROOT / "ext/bloom.h").read_text("utf-8")
    versions: list[str] = re.findall(r'#define BLOOM_VERSION "(.+)"', header)
    return versions[0]


def macos_platform(release: str, machine: str) -> str:
    """Return the tag that pip accepts on this release of macOS and on later ones."""
    major, minor = (int(part) for part in f"{release}.0".split(".")[:2])
    if (major, minor) <= (10, 15):
        return f"macosx_10_{minor}_{machine}"
    # From 11 on, pip accepts only 0 as the second number. A Python that was built for an older
    # macOS reports all of those releases as 10.16.
    return f"macosx_{max(major, 11)}_0_{machine}"


def native_platform(library: Path) -> str:
    """Return this machine's platform tag, for a library that does load here."""
    try:
        ctypes.CDLL(str(library.resolve()))
    except OSError as error:
        sys.exit(f"{library} is not a library for this machine: {error}")
    if sys.platform == "darwin":
        # Python's own tag may say universal2, which the library is not.
        return macos_platform(platform.mac_ver()[0], platform.machine())
    return re.sub(r"[-.]", "_", sysconfig.get_platform())


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def write_wheel(directory: Path, library: Path, notice: Path, platforms: str) -> str:
    """Write a wheel and return its name. `platforms` is one tag, or several joined by dots."""
    version = read_version()
    info = f"sqlite_bloom-{version}.dist-info"
    modules = sorted(HERE.glob("sqlite_bloom/**/*.py"))
    others = [HERE / "sqlite_bloom/py.typed", ROOT / "ext/objects.sql", library, notice]
    readme = (HERE / "README.md").read_text("utf-8")
    tags = "".join(f"Tag: py3-none-{tag}\n" for tag in platforms.split("."))

    files = {module.relative_to(HERE).as_posix(): module.read_bytes() for module in modules}
    files |= {f"sqlite_bloom/{file.name}": file.read_bytes() for file in others}
    files[f"{info}/METADATA"] = METADATA.format(version=version, readme=readme).encode()
    files[f"{info}/WHEEL"] = (WHEEL + tags).encode()
    record = "".join(record_line(name, data) for name, data in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    wheel = f"sqlite_bloom-{version}-py3-none-{platforms}.whl"
    with zipfile.ZipFile(directory / wheel, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)  # dated 1980, so the same files give the same wheel
            entry.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    if not shutil.which("make"):
        sys.exit("sqlite-bloom needs GNU make and a C compiler: build-essential in Debian.")
    # Relative to the root, because make cannot take a path that has spaces.
    build = ".build/python"
    suffix = {"darwin": "dylib", "win32": "dll"}.get(sys.platform, "so")
    library, notice = f"{build}/bloom.{suffix}", f"{build}/NOTICE"
    make = ["make", "-s", f"BUILD={build}", f"LIBRARY={library}", library, notice]
    if subprocess.run(make, cwd=ROOT, check=False).returncode != 0:
        sys.exit("sqlite-bloom did not build. The lines above say why.")
    platforms = native_platform(ROOT / library)
    return write_wheel(Path(wheel_directory), ROOT / library, ROOT / notice, platforms)


class UnsupportedOperation(Exception):
    """PEP 517's signal to a front end that it should build the wheel straight from the tree."""


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("Build a wheel. For a source archive, run `make dist`.")


def main() -> None:
    parser = argparse.ArgumentParser(description="Put a library that is built into a wheel.")
    parser.add_argument("directory", type=Path)
    parser.add_argument("library", type=Path)
    parser.add_argument("notice", type=Path)
    parser.add_argument("platforms", nargs="?", help="the platform tags; this machine's by default")
    given = parser.parse_args()
    platforms = given.platforms or native_platform(given.library)
    write_wheel(given.directory, given.library, given.notice, platforms)


if __name__ == "__main__":
    main()
