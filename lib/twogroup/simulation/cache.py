"""The cache: its keys, which tell whose code a value holds, and its folder.

A value is *known* if it is made only of plain data and of objects from the packages
below. Its digest then covers all that it can do. Any other code is the user's *own*,
and counts only by its name: no code is read, and nothing that it might open.
"""

import gzip
import hashlib
import json
import os
import pickle
import platform
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from types import BuiltinMethodType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple
from uuid import uuid4

import joblib
import numpy as np

from twogroup.defaults import PACKAGE, Folder
from .chunks import Block, Key
from .procedures import FAILED

DEPENDENCIES = ("numba", "numpy", "pandas", "scikit-learn", "scipy")
KNOWN = {"twogroup", "numpy", "pandas", "scipy", "sklearn"}
# What plain data are pickled with.
KNOWN |= {"builtins", "collections", "copyreg", "datetime", "decimal", "functools"}
KNOWN |= {"pyarrow", "zoneinfo"}
# No study imports these parts of ours, so an edit to them need not empty the cache.
DISPLAY = {"figures", "headline", "interactive", "plots", "publishing", "tables"}
PLATFORM = sys.version, platform.machine(), os.environ.get("NUMBA_CPU_NAME")


class Identity(NamedTuple):
    """A value's key, whether it is known, and whether the key holds in a later run."""

    key: str
    known: bool
    lasting: bool


def identify(value: object, vouched: object = None) -> Identity:
    """Key `value` and the known code, and any other code by what is `vouched` of it."""
    digest = hashlib.sha256()
    digester = _Digester(SimpleNamespace(write=digest.update))
    with suppress(Exception):  # Pickling may fail in any way that the value chooses.
        digester.dump((LIBRARY, PLATFORM, value))
        if digester.known or vouched:
            digester.dump(None if digester.known else vouched)
            return Identity(digest.hexdigest()[:40], digester.known, lasting=True)
    return Identity(uuid4().hex, known=False, lasting=False)


def _library() -> str:
    parts = [version(name) for name in DEPENDENCIES]
    for path in sorted(PACKAGE.rglob("*.py")):
        if DISPLAY.isdisjoint(path.relative_to(PACKAGE).with_suffix("").parts):
            parts.append(path.read_text())
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


# Taken on import, so that it describes the code that this process runs.
LIBRARY = _library()


class _Digester(pickle.Pickler):
    """Pickles each class and function as its name, and alike in every process."""

    known = True

    def persistent_id(self, obj: Any) -> Any:
        match obj:
            case str() if type(obj) is str:
                return sys.intern(obj)  # A pickle would tell copies apart.
            case set() | frozenset() if type(obj) in (set, frozenset):
                return type(obj), sorted(obj, key=repr)
            case {"_random_state": np.random.RandomState()} if type(obj) is dict:
                return {**obj, "_random_state": None}  # SciPy copies the global one.
            case MethodType():
                return [obj.__self__, obj.__func__]
            case BuiltinMethodType(__self__=type()):
                return [obj.__self__, obj.__name__]
            case ModuleType():
                self.known = False
                return [obj.__name__]
        named = callable(obj) and hasattr(obj, "__qualname__")
        return self._name(obj) if named else None

    def _name(self, code: Any) -> list[str]:
        module, name = getattr(code, "__module__", None) or "", code.__qualname__
        package, *parts = module.split(".")
        try:  # A wrapper may have taken the name of what it wraps.
            self.known &= package in KNOWN and resolve_name(f"{module}:{name}") is code
        except AttributeError, ImportError, ValueError:
            self.known = False
        self.known &= package != "twogroup" or DISPLAY.isdisjoint(parts)
        return [module, name]


class Cache:
    """A folder of finished blocks. It may be deleted at any time, or shared by runs."""

    def __init__(self, folder: Folder) -> None:
        self.folder = Path(folder).expanduser()
        with _explained(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)

    def load(self, key: Key, block: Block) -> None:
        """Fill `block`, unless its file is missing or damaged. Failures run again."""
        with suppress(OSError, EOFError, ValueError, zlib.error):
            stored = gzip.decompress(self._path(key, block).read_bytes())
            notes, _, outcomes = stored.partition(b"\n")
            block.outcomes[:] = np.frombuffer(outcomes).reshape(block.outcomes.shape)
            block.outcomes[failed := block.outcomes[:, 0] == FAILED] = np.nan
            for (r, category), text in json.loads(notes):
                if not failed[r]:
                    block.notes[r, category] = text

    def save(self, key: Key, block: Block) -> None:
        """Write aside and then rename, so that no reader finds half a block."""
        notes = json.dumps([*block.notes.items()]).encode()
        stored = gzip.compress(notes + b"\n" + block.outcomes.tobytes(), 1)
        path = self._path(key, block)
        partial = path.with_suffix(f".{uuid4().hex}")
        with _explained(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                partial.write_bytes(stored)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)

    def whole[T](self, inputs: object, compute: Callable[[], T]) -> T:
        """Keep what is slow to gather from blocks, if its `inputs` are all known."""
        key, known, _ = identify(inputs)
        memory = joblib.Memory(self.folder if known else None, compress=1, verbose=0)
        return memory.cache(_named, ignore=["compute"])(key, compute)

    def _path(self, key: Key, block: Block) -> Path:
        return self.folder / f"{key[0]}/{key[1]}-{block.number}.gz"


def _named(key: str, compute: Callable[[], Any]) -> Any:
    return compute()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"Cannot write to the cache: {error.strerror}"
        raise OSError(error.errno, message, str(path)) from error
