"""A rebuild never shows an old result, and never repeats work for nothing."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from scratch_book import PARAMETERS, ScratchBook, cell
from twogroup.publishing import chapters

ANSWER = cell("from twogroup.toy import answer\nprint('answer', answer())")
JUPYTER_BOOK = [Path(sys.executable).with_name("jupyter-book"), "build", "-W", "."]


def test_only_a_change_to_code_library_or_dependencies_executes_again(tmp_path):
    readers_own = cell("SEED = 7\nROWS = 30", "parameters")
    book = ScratchBook(tmp_path, one="Old prose.\n" + readers_own + ANSWER)
    assert "precomputed" not in book.build()
    assert "answer 41" in book.text("one")

    book.edit("book/one.md", "Old prose", "New prose")
    assert "executed" not in book.build()
    assert "New prose" in book.text("one")
    assert "New prose" in (book.out / "html/book/one.ipynb").read_text()

    book.edit("lib/twogroup/toy.py", "41", "42")
    book.build()
    assert "answer 42" in book.text("one")

    book.write("lib/other-2.0.dist-info/METADATA", "Name: other\nVersion: 2.0\n")
    assert "executed book/one" in book.build()


@pytest.mark.parametrize("name", ["code.py", "data.toml", "design.yaml"])
def test_an_edit_to_the_packages_data_is_one_to_the_library(
    name, tmp_path, monkeypatch
):
    monkeypatch.setattr(chapters, "PACKAGE", tmp_path)
    (tmp_path / name).write_text("1")
    before = chapters.fingerprint()
    (tmp_path / name).write_text("2")
    assert chapters.fingerprint() != before


def test_plain_jupyter_book_follows_the_library_and_undoes_a_preview(tmp_path):
    book = ScratchBook(tmp_path, one=PARAMETERS + ANSWER + cell("SEED * REPLICATIONS"))
    book.environment["PATH"] = os.defpath
    printed = book.build(replications=3, seed=37, repository="https://github.com/a/b")
    assert "precomputed (3, 37, 2," in printed
    assert "111" in book.text("one")
    # A preview's running times are kept apart from the full book's.
    assert [path.name for path in book.out.glob("cache/seconds-*")] == ["seconds-3"]
    for page in (book.out / "html").rglob("*.html"):
        html = page.read_text()
        assert "Preview: 3 of 1,000" in html or 'http-equiv="Refresh"' in html
    assert book.page("one").select("a[href='https://github.com/a/b']")
    notebook = (book.out / "html/book/one.ipynb").read_text()
    assert "git+https://github.com/a/b" in notebook and "all of them took" in notebook
    assert not book.page("one").select(".dropdown-launch-buttons")

    book.run(JUPYTER_BOOK)
    assert "1993000" in book.text("one")
    for page in (book.out / "html").rglob("*.html"):
        html = page.read_text()
        assert not any(word in html for word in ("Preview", "github.com"))

    book.edit("lib/twogroup/toy.py", "41", "42")
    book.run(JUPYTER_BOOK)
    assert "answer 42" in book.text("one")
    assert "precomputed" not in book.build()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (cell("1 / 0"), "book/one.md failed with ZeroDivisionError"),
        ("See [this](nowhere.md).", "one.md:9: WARNING"),
    ],
    ids=["failing cell", "warning"],
)
def test_a_fault_fails_every_build_and_names_the_chapter(tmp_path, text, message):
    book = ScratchBook(tmp_path, one=text)
    for _ in range(2):
        assert message in book.build(succeeds=False)


def test_a_killed_build_resumes_and_a_damaged_cache_is_recomputed(tmp_path):
    waiting, go = tmp_path / "waiting", tmp_path / "go"
    wait = (
        f"import pathlib, time\npathlib.Path({str(waiting)!r}).touch()\n"
        f"while not pathlib.Path({str(go)!r}).exists(): time.sleep(0.05)"
    )
    book = ScratchBook(tmp_path, quick=ANSWER, slow=cell(wait) + ANSWER)

    def finished():
        return list((book.out / "cache/chapters").rglob("output.pkl"))

    with subprocess.Popen(book.command(), env=os.environ | book.environment) as build:
        while not (waiting.exists() and finished()):
            assert build.poll() is None
            time.sleep(0.05)
        build.kill()
    go.touch()
    printed = book.build()
    assert "executed book/slow" in printed
    assert "executed book/quick" not in printed

    for file in finished():
        file.write_bytes(file.read_bytes()[:100])
    assert book.build().count("executed book/") == 2
    assert "answer 41" in book.text("slow")
