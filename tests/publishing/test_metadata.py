"""What the project says about itself in several files must be the same in each."""

import re
import shutil
import subprocess
import sys
import tomllib

import yaml

from scratch_book import ROOT
from twogroup.publishing.notebooks import preface

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def load(name):
    return yaml.safe_load((ROOT / name).read_text())


def test_the_citations_give_the_current_title_and_version():
    citation, page = load("CITATION.cff"), (ROOT / "book/colophon.md").read_text()
    assert citation["version"] == PROJECT["version"]
    assert citation["title"] == load("_config.yml")["title"]
    assert page.count(citation["title"]) == 2


def test_every_file_asks_for_the_same_python():
    needed = (ROOT / ".python-version").read_text().strip()
    assert PROJECT["requires-python"] == f">={needed}"
    assert f"python={needed}" in load("environment.yml")["dependencies"]
    texts = [(ROOT / name).read_text() for name in ("README.md", "book/install.md")]
    for text in *texts, preface(None, 1, None):
        assert set(re.findall(r"Python (3\.\d+)", text)) == {needed}


def make(folder, version):
    """Ask make what it would do, with a Python that says it is of this version."""
    for name in "Makefile", ".python-version", "requirements.lock", "pyproject.toml":
        shutil.copy2(ROOT / name, folder)
    (folder / "python.py").write_text(
        f"import sys; sys.version_info = {version}; exec(sys.argv[2])"
    )
    command = ["make", "--dry-run", "book", f"PYTHON={sys.executable} python.py"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_make_refuses_an_older_python_in_one_line(tmp_path):
    done = make(tmp_path, (3, 9, 20))
    assert done.returncode and "venv" not in done.stdout
    (line,) = done.stderr.splitlines()
    assert "needs Python 3.15" in line


def test_make_remakes_the_environment_of_an_older_python(tmp_path):
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv/.ready-3.14").touch()
    assert "venv --clear .venv" in make(tmp_path, (3, 15, 0)).stdout
    (tmp_path / ".venv/.ready-3.15").touch()
    assert "venv --clear" not in make(tmp_path, (3, 15, 0)).stdout


def test_the_lock_pins_every_dependency():
    pinned = re.findall(r"(?m)^([\w-]+)==", (ROOT / "requirements.lock").read_text())
    assert {re.split("[<>]", d)[0] for d in PROJECT["dependencies"]} <= set(pinned)
