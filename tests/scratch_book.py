"""A tiny book with the real publishing code and configuration, and a toy library."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

ROOT = Path(__file__).parents[1]
HEADER = """---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {display_name: Python 3, language: python, name: python3}
---
"""
COPIED = [
    "CITATION.cff",
    "LICENSE",
    "README.md",
    "hatch_build.py",
    "pyproject.toml",
    "_config.yml",
    "book/bibliography.md",
    "book/references.bib",
    "lib/twogroup/checks.py",
    "lib/twogroup/defaults.py",
]
TOY_LIBRARY = {
    "__init__.py": "",
    "tables/text.py": (ROOT / "lib/twogroup/tables/text.py").read_text(),
    "toy.py": "def answer():\n    return 41\n",
    "studies.py": "def precompute(*settings):\n    print('precomputed', settings)\n",
}


def need(present, what):
    """Skip a test for want of a program, except in CI, which must run it."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def cell(source, *tags):
    return f"\n```{{code-cell}} ipython3\n:tags: [{', '.join(tags)}]\n{source}\n```\n"


PARAMETERS = cell("SEED = 1993\nREPLICATIONS = 1000", "parameters")


class ScratchBook:
    def __init__(self, root, **chapters):
        self.root, self.out = root, root / "_build"
        self.environment = {
            "PYTHONPATH": str(root / "lib"),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        for folder in ("lib/twogroup/publishing", "book/_static"):
            shutil.copytree(ROOT / folder, root / folder)
        for file in COPIED:
            shutil.copy(ROOT / file, root / file)
        for name, text in TOY_LIBRARY.items():
            self.write(f"lib/twogroup/{name}", text)
        self.write("book/index.md", "# Front\n\n## Routes\n\nRead on.\n")
        for name, text in chapters.items():
            self.write(f"book/{name}.md", f"{HEADER}\n# {name.title()}\n\n{text}")
        files = ", ".join(f"{{file: book/{n}}}" for n in [*chapters, "bibliography"])
        self.write(
            "_toc.yml",
            "format: jb-book\nroot: book/index\ndefaults: {numbered: 1}\n"
            f"parts: [{{caption: Theory, chapters: [{files}]}}]",
        )

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def command(self, replications=1000, seed=1993, pdf=False, repository=None):
        script = (
            "import sys; from twogroup.publishing.build import Settings, build; "
            f"build(sys.argv[1], Settings{(replications, seed, 2, pdf, repository)})"
        )
        return [sys.executable, "-c", script, self.out]

    def run(self, command, succeeds=True):
        """Give all that a command printed."""
        done = subprocess.run(
            command,
            cwd=self.root,
            env=os.environ | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        assert (done.returncode == 0) == succeeds, done.stdout
        return done.stdout

    def build(self, succeeds=True, **settings):
        return self.run(self.command(**settings), succeeds)

    def page(self, name):
        html = (self.out / f"html/book/{name}.html").read_text()
        return BeautifulSoup(html, "html.parser")

    def text(self, name):
        return " ".join(self.page(name).article.get_text().split())
