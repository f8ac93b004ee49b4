"""Someone with a git URL builds the site, and someone with only that site runs it."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup

from built_site import CHAPTERS
from scratch_book import ROOT

GIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
ARCHIVE = f"twogroup-{VERSION}.tar.gz"
LEFT_OUT = (".git", ".venv", "_build", "node_modules", ".*_cache", "__pycache__")
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    # Only the dependencies that the package declares, at the versions of the lock.
    "PIP_CONSTRAINT": str(ROOT / "requirements.lock"),
    "PIP_NO_COMPILE": "0",  # Pip reads this as the value of "compile".
}


def run(*command, cwd):
    return subprocess.check_output(command, cwd=cwd, env=ENVIRONMENT, text=True)


def package(environment):
    """Give the installed package's files, with the book that travels in it."""
    [folder] = environment.glob("lib/*/site-packages/twogroup")
    return {
        str(file.relative_to(folder)): file.read_bytes()
        for file in folder.rglob("*")
        if file.is_file() and not re.search(r"__pycache__|\.tar\.gz", str(file))
    }


@pytest.fixture(scope="module")
def publisher(tmp_path_factory):
    """A folder with a repository, an installation from it, and the site that built."""
    folder = tmp_path_factory.mktemp("publisher")
    # A repository of its own, so that uncommitted changes are tested too.
    repository = folder / "repository"
    shutil.copytree(ROOT, repository, ignore=shutil.ignore_patterns(*LEFT_OUT))
    for command in (["init"], ["add", "."], ["commit", "--message=Test"]):
        run(*GIT, *command, cwd=repository)
    run(sys.executable, "-m", "venv", "env", cwd=folder)
    run("env/bin/pip", "install", "-q", f"git+{repository.as_uri()}", cwd=folder)
    run("env/bin/twogroup", "build", "--out=site", "--replications=10", cwd=folder)
    return folder


def test_the_installed_package_builds_the_book(publisher):
    site = publisher / "site/html"
    pages = {name: (site / f"book/{name}.html").read_text() for name in CHAPTERS}
    assert all("Preview: 10 of 1,000" in html for html in pages.values())
    assert (site / "claims.csv").exists()
    commit = run("git", "rev-parse", "HEAD", cwd=publisher / "repository")[:12]
    assert f"{{Version {VERSION}, commit {commit}}}" in pages["colophon"]


def test_the_archive_holds_every_file_of_the_repository(publisher):
    tracked = run("git", "ls-files", cwd=publisher / "repository").splitlines()
    with tarfile.open(publisher / "site/html" / ARCHIVE) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    assert packed == {*tracked, "COMMIT", "PKG-INFO"}


def test_a_reader_with_only_the_site_runs_a_notebook(publisher, tmp_path):
    site = publisher / "site/html"
    for download in ARCHIVE, "book/comparison.ipynb":
        shutil.copy(site / download, tmp_path)
    opening = nbformat.read(tmp_path / "comparison.ipynb", 4).cells[0].source
    commands = re.search(r"(?s)```sh\n(.*?)```", opening)[1]
    page = BeautifulSoup((site / "book/install.html").read_text(), "html.parser")
    assert page.article.pre.get_text() == commands

    run(
        "sh",
        "-ec",
        commands.replace("jupyter lab", "jupyter lab --version"),
        cwd=tmp_path,
    )
    run("twogroup-env/bin/jupyter", "execute", "comparison.ipynb", cwd=tmp_path)
    said = run("twogroup-env/bin/twogroup", "--version", cwd=tmp_path)
    assert said == f"twogroup {VERSION}\n"
    # The same files, with the same commit, so this copy builds the book too.
    assert package(tmp_path / "twogroup-env") == package(publisher / "env")
