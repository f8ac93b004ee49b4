"""A copy of the project: the commit that it came from, and its source as an archive.

The packaging hook runs this file before anything is installed, so imports none of ours.
"""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

lazy from hatchling.builders.sdist import SdistBuilder

#: The files in which a packaged copy keeps its commit, and a wheel its source.
STAMP, SOURCE = "COMMIT", "source.tar.gz"


def describe(folder: Path) -> str:
    """Ask git about the project's folder, or read the stamp that packaging left."""
    if (folder / ".git").exists() and shutil.which("git"):
        command = ["git", "describe", "--always", "--abbrev=12", "--exclude=*"]
        command += ["--dirty=, with uncommitted changes"]
        git = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        return git.stdout.strip() or "not known"
    return (folder / STAMP).read_text() if (folder / STAMP).exists() else "not known"


def archive(folder: Path) -> bytes:
    """Pack what pyproject.toml lists as the source, or give what a wheel brought."""
    if (folder / SOURCE).exists():
        return (folder / SOURCE).read_bytes()
    with TemporaryDirectory() as scratch:
        (packed,) = SdistBuilder(str(folder)).build(directory=scratch)
        return Path(packed).read_bytes()
