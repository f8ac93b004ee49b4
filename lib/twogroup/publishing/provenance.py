"""Where a build came from: the facts that the colophon states."""

import platform
import re
from importlib import metadata

from twogroup.defaults import SOURCES
from .source import describe

__all__ = ["commit", "machine", "versions"]


def commit() -> str:
    """Name the commit of the checkout, or the one that the package was built from."""
    return describe(SOURCES)


def machine() -> str:
    """Describe the operating system and the processor's family."""
    return f"{platform.system()} on {platform.machine()}"


def versions() -> dict[str, str]:
    """Give the versions of Python and of the packages that twogroup requires."""
    required = [r for r in metadata.requires("twogroup") or [] if "extra ==" not in r]
    names = [re.split(r"[^\w-]", requirement)[0] for requirement in required]
    packages = {name: metadata.version(name) for name in names}
    return {"Python": platform.python_version()} | packages
