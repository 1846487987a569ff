"""Packs what executors need: the command, its libraries, the plugins in use, and the time zones."""

import hashlib
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
import uuid
from collections.abc import Iterable
from pathlib import Path

from .wire import Error

# The C library belongs to a machine's loader, so an executor must have one that is as new.
SYSTEMS = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util|nsl|anl))\.so\.")


def libraries_of(files: Iterable[str], folder: Path) -> dict[str, str]:
    """By name. `folder` has the libingot that is running."""
    search = ":".join(filter(None, [str(folder), os.environ.get("LD_LIBRARY_PATH")]))
    listed = subprocess.run(
        ["ldd", *files],
        capture_output=True,
        text=True,
        env={**os.environ, "LD_LIBRARY_PATH": search},
        check=False,
    )
    found = re.findall(r"^\s*([^/\s]+) => (/.*) \(0x", listed.stdout, re.M)
    return {name: path for name, path in found if not SYSTEMS.match(name)}


def find_program(libraries: Path) -> str:
    names = "bin/ingot", ".libs/ingot"  # installed, or in a build folder behind libtool's script
    beside = (folder / name for folder in libraries.parents[:2] for name in names)
    found = next((str(path) for path in beside if path.is_file()), None) or shutil.which("ingot")
    if not found:
        raise Error("a cluster needs the command `ingot`, which is not on the PATH")
    return found


def place_of(folder: str) -> str:
    return "plugins/" + hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]


class Shipment:
    """Archives, of which each adds to those before."""

    def __init__(self) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="ingot-shipment-")
        self.layers: list[str] = []
        self.packed: set[str] = set()

    def add(self, program: str | None, folders: list[str], plugins: list[str]) -> str | None:
        """Gives the path of a new archive, if one is needed. The last folder is the shipped one."""
        libraries = Path(folders[-1]).parent
        files = {"bin/ingot": program or find_program(libraries)}
        for plugin in plugins:
            folder, name = os.path.split(plugin)
            files[f"{'lib/ingot' if folder == folders[-1] else place_of(folder)}/{name}"] = plugin
        files = {name: path for name, path in files.items() if name not in self.packed}
        if not files:
            return None
        own = [path for name, path in files.items() if not name.startswith("plugins/")]
        files |= {f"lib/{name}": path for name, path in libraries_of(own, libraries).items()}
        for name, path in list(files.items()):
            if name.startswith("plugins/"):
                for library, found in libraries_of([path], libraries).items():
                    if f"lib/{library}" not in files and f"lib/{library}" not in self.packed:
                        files[f"{os.path.dirname(name)}/{library}"] = found
        zones = os.environ.get("TZDIR") or "/usr/share/zoneinfo"
        if os.path.isdir(zones):
            files["zoneinfo"] = zones

        archive = os.path.join(self.folder.name, f"ingot-{uuid.uuid4().hex}.tar")
        with tarfile.open(archive, "w", dereference=True) as packed:
            for name, path in files.items():
                if name not in self.packed:
                    packed.add(path, name, filter=without_other_zones)
        self.packed |= files.keys()
        self.layers.append(os.path.basename(archive))
        return archive


def without_other_zones(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if member.name in ("zoneinfo/right", "zoneinfo/posix") else member
