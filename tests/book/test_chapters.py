"""The chapters' code is held to the same style as the library's."""

import ast
import inspect
import re
import subprocess
import sys
from importlib import import_module
from pathlib import PurePosixPath
from pkgutil import resolve_name
from types import FunctionType, ModuleType

import jupytext
import pandas as pd
import pytest
import yaml
from matplotlib.axes import Axes
from sklearn.linear_model import LogisticRegression

from scratch_book import ROOT
from twogroup.defaults import REPLICATIONS, SEED

CHAPTERS = {path.stem: path for path in sorted((ROOT / "book").glob("*.md"))}


def read(name):
    return jupytext.reads(CHAPTERS[name].read_text(), "md:myst")


@pytest.mark.parametrize("command", [["check"], ["format", "--diff"]], ids=" ".join)
def test_ruff_passes_the_code_cells(command, tmp_path):
    for name in CHAPTERS:
        jupytext.write(read(name), tmp_path / f"{name}.ipynb")
    ruff = [sys.executable, "-m", "ruff", *command, "--no-cache"]
    ruff += ["--config", "pyproject.toml", tmp_path]
    done = subprocess.run(ruff, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_that_uses_the_settings_opens_with_them(name):
    code = [cell for cell in read(name).cells if cell.cell_type == "code"]
    tagged = [cell for cell in code if "parameters" in cell.metadata.get("tags", [])]
    follows_build = any(re.match("SEED.*\nREPLICATIONS", c.source) for c in tagged)
    if follows_build or any("page.CACHE" in cell.source for cell in code):
        assert code[0] in tagged
        assert code[0].source == f"SEED = {SEED}\nREPLICATIONS = {REPLICATIONS}"


def test_the_contents_list_every_chapter():
    toc = yaml.safe_load((ROOT / "_toc.yml").read_text())
    files = [entry["file"] for part in toc["parts"] for entry in part["chapters"]]
    assert {toc["root"], *files} == {f"book/{name}" for name in CHAPTERS}


def included(text):
    """Return the paths of the files that a page includes."""
    directive = r"(?:\{(?:literal)?include\}|\.\. (?:literal)?include::) +(\S+)"
    return [PurePosixPath(path) for path in re.findall(directive, text)]


def test_no_chapter_includes_a_kernel():
    paths = [path for file in CHAPTERS.values() for path in included(file.read_text())]
    assert any("classifiers" in path.parts for path in paths)
    assert [path for path in paths if "kernels" in path.parts] == []


def documented(text=None):
    """Return the dotted names that the API reference, or a part of it, describes."""
    text, names = text or CHAPTERS["api"].read_text(), set()
    for kind, rest in re.findall(r"\.\. (\S+):: (twogroup.*(?:\n {13}.*)*)", text):
        listed = re.findall(r"twogroup[\w.]+", rest)
        if kind == "automodule":
            listed = [f"{rest}.{name}" for name in import_module(rest).__all__]
        names.update(listed)
    return names


def chains(source):
    """Give each dotted name in the code, with an imported start written in full."""
    nodes, imported = list(ast.walk(ast.parse(source))), {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            home = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imported |= {a.asname or a.name: home + a.name for a in node.names}
    yield from ((name, []) for name in imported.values())
    for node in nodes:
        if isinstance(node, ast.Attribute):
            first, *rest = (chain := ast.unparse(node)).split(".")
            known = first in imported and re.fullmatch(r"[\w.]+", chain)
            yield (imported[first], rest) if known else ("", [node.attr])


def members_of_ours():
    """Return the methods and properties that only our classes could have."""
    classes = [c for c in map(resolve_name, documented()) if isinstance(c, type)]
    ours = {
        name
        for base in {base for c in classes for base in c.__mro__}
        if base.__module__.startswith("twogroup")
        for name, member in vars(base).items()
        if isinstance(member, FunctionType | property)
    }
    return ours - {*dir(pd.DataFrame), *dir(Axes), *dir(LogisticRegression())}


def undocumented(source):
    names, members, ours = set(), set(), members_of_ours()
    for name, rest in chains(source):
        if name.startswith("twogroup"):
            while rest and isinstance(resolve_name(name), ModuleType):
                name += f".{rest.pop(0)}"
            if not isinstance(resolve_name(name), ModuleType):
                names.add(name)
        if name.startswith("twogroup") or not name:
            members |= {m for m in rest if m in ours or re.match("_[^_]", m)}
    listed = re.findall(r":members: (.*)", CHAPTERS["api"].read_text())
    return (names - documented()) | (members - set(", ".join(listed).split(", ")))


def public(face):
    """Give the names that a module lists, or else defines or takes from a paper."""
    module, names = resolve_name(face), set()
    for node in ast.parse(inspect.getsource(module)).body:
        match node:
            case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]):
                names.add(name)
            case ast.ImportFrom(home) if str(home).startswith("twogroup.studies"):
                names.update(alias.name for alias in node.names)
    return getattr(module, "__all__", [n for n in names if not n.startswith("_")])


def test_the_api_reference_has_every_public_name_and_no_other():
    names = documented()
    assert {"look", "WIDTH", "huarng_panels"} <= set(public("twogroup.plots"))
    for part in ("", ".plots", ".tables", ".claims", ".headline", ".interactive"):
        face = f"twogroup{part}"
        assert {f"{face}.{name}" for name in public(face)} <= names
    for name in names:
        resolve_name(name)


def test_the_api_reference_keeps_the_library_apart_from_the_books_tools():
    def is_the_books(name):
        home = getattr(resolve_name(name), "__module__", name)
        return home.startswith(("twogroup.studies", "twogroup.publishing"))

    library, tools = CHAPTERS["api"].read_text().split("(api-tools)=")
    assert [name for name in documented(library) if is_the_books(name)] == []
    code = [name for name in documented(tools) if callable(resolve_name(name))]
    assert [name for name in code if not is_the_books(name)] == []


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_calls_only_documented_names(name):
    source = "\n".join(c.source for c in read(name).cells if c.cell_type == "code")
    assert undocumented(source) == set()


def test_that_check_finds_an_undocumented_name():
    source = "from twogroup import claims as c\nc.PAPERS.keys(), x.check_rows(), x._y"
    assert undocumented(source) == {"twogroup.claims.PAPERS", "check_rows", "_y"}
