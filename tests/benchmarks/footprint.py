"""What it costs to have each tool at all: its start-up, and its size on disk."""

import shutil
import subprocess
import tempfile
import tomllib
from importlib.metadata import distribution
from pathlib import Path
from statistics import median

from packaging.requirements import Requirement

from tests.benchmarks.tools import Pupitre, beside_peers, installed

ROOT = Path(__file__).parents[2]
RUNS = 9


def libraries(requirements, found):
    """The installed distributions that these requirements bring in, by name."""
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            library = distribution(requirement.name)
            if library.name not in found:
                found[library.name] = library
                libraries(library.requires or [], found)
    return found


def installed_files(kind):
    if kind is Pupitre:
        required = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
        shipped = ["git", "ls-files", "-z", "kanban", "orchestrator", "boards", "agents"]
        own = subprocess.run(shipped, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split("\0")
        theirs = (file.locate() for library in libraries(required, {}).values() for file in library.files)
        return [*(ROOT / name for name in own), *theirs]
    program = Path(shutil.which(kind.program)).resolve()
    # npm installs a launcher, and beside it a package with the program for this system.
    if modules := [folder for folder in program.parents if folder.name == "node_modules"]:
        return modules[-1].glob("backlog.md*/**/*")
    return [program]


def measure():
    seconds, megabytes = {}, {}
    for kind in installed():
        with tempfile.TemporaryDirectory() as folder:
            tool = kind(Path(folder), 1)
            seconds[kind] = median(tool.run(tool.commands(0)["list"]) for _ in range(RUNS))
        megabytes[kind] = sum(file.stat().st_size for file in installed_files(kind) if file.is_file()) / 1e6
    return [
        beside_peers("start-up: list, 1 card", seconds, "s", charted=True),
        beside_peers("install size", megabytes, "MB", charted=True),
    ]
