"""One build in awkward surroundings, and what it must produce."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from importlib.metadata import version
from pathlib import Path

import nbformat
import pytest

from scratch_book import HEADER, ScratchBook, cell, need
from twogroup.defaults import PACKAGE, SOURCES
from twogroup.publishing.build import Settings, build

COMPUTE = """\
import sys

import matplotlib.pyplot as plt
import pandas as pd
from threadpoolctl import threadpool_info

from twogroup.publishing import page

page.quote(rate=f"{0.8527:.1%}", name="O'Neil's η²", zero="-0.0 or -0.05")
page.check(False, "The network wins.")
page.check(True, "The sun rises.")"""
TABLE = """\
frame = pd.DataFrame({"rate": [0.5, -0.25], "$|x|$": ["a|b", "<i>é"]})
page.table(frame, "{:.1%}", caption=f"{1 + 1} rows of $|x|$ < `y`.", name="tab-x")
page.download(frame, "claims.csv")
print("python", ascii(sys.prefix))
print("threads", {pool["num_threads"] for pool in threadpool_info()})"""
CHAPTER = rf"""
It is {{glue:text}}`rate` by {{glue:text}}`name` ({{glue:text}}`zero`),
says {{cite:t}}`patuwo1993`:
see {{eq}}`eq-one` and {{numref}}`fig-one` for $\mu_1 < \mu_2$, or {{numref}}`tab-x`.

$$ a_1 * b_1 = c $$ (eq-one)

```{{literalinclude}} ../lib/twogroup/toy.py
:pyobject: answer
```
{cell(COMPUTE, "remove-cell")}{cell(TABLE)}
```{{code-cell}} ipython3
---
tags: [hide-input]
mystnb:
  image: {{alt: A line.}}
  figure: {{name: fig-one, caption: It rises.}}
---
boilerplate = plt.plot([1, 2])
plt.show()
```

```{{admonition}} Exercise 1
What is it?
```

```{{admonition}} Solution
:class: solution
Multiply $6$ by seven.
```
{cell("print('solution', 6 * 7)", "solution")}{cell("'twice', 84", "solution")}
Afterwards.
"""
ARTICLE = f"""
```{{admonition}} Abstract
:class: abstract
We find {{glue:text}}`share`.
```
{cell(COMPUTE.replace("rate=", "share=").replace("False", "True"))}
## Methods

As {{cite:t}}`huarng1996` did: see [the chapter](one.md), its {{numref}}`fig-one`,
and {{numref}}`tab-own`.
{cell("page.table(pd.DataFrame([[7]]), caption='Ours.', name='tab-own')")}"""
HAS_TEX = all(map(shutil.which, ["xelatex", "latexmk", "pdftotext"]))
USERS_FILES = ["notes.txt", "html/mine.html", "cache/mine.txt"]


def sources(book):
    files = [*book.root.rglob("*")]
    return {file: file.read_bytes() for file in files if file.is_file()}


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    folder = tmp_path_factory.mktemp("build") / "mon café"
    book = ScratchBook(folder / "the project", one=CHAPTER, article=ARTICLE)
    book.out = folder / "le résultat"
    for name in USERS_FILES:
        book.write(book.out / name, "mine")
    for stray in (".venv/lib/bad.md", "_build/bad.md", "book/.bad", "book/draft.md"):
        book.write(stray, HEADER + cell("1 / 0"))
    other = {"argv": ["false", "{connection_file}"], "display_name": "Another"}
    book.write("jupyter/kernels/python3/kernel.json", json.dumps(other))
    book.write("book/.secret", "A password.")
    book.write("lib/.private/secret.txt", "Another.")
    book.write("home", "Not a folder, so that even root cannot write in it.")
    book.environment |= {
        "HOME": str(book.root / "home"),
        "JUPYTER_PATH": str(book.root / "jupyter"),
        "PATH": os.pathsep.join(
            entry
            for entry in os.get_exec_path()
            if Path(entry) != Path(sys.executable).parent or entry == "/usr/bin"
        ),
        "OPENBLAS_NUM_THREADS": "2",
        "LC_ALL": "C",
    }
    book.before = sources(book)
    book.printed = book.build(replications=10, pdf=HAS_TEX)
    return book


def test_the_page_holds_the_computed_numbers_and_the_source(book):
    text = book.text("one")
    assert "It is 85.3% by O’Neil’s η² (0.0 or -0.05)" in text
    assert "def answer(): return 41" in text
    assert (book.out / "html/index.html").exists()


def test_only_listed_chapters_run_in_this_python_on_one_thread(book):
    assert set(re.findall(r"executed book/(\S+)", book.printed)) == {"one", "article"}
    assert f"python {sys.prefix!a} threads {{1}}" in book.text("one")
    assert not book.page("one").select(".stderr")


def test_nothing_is_written_among_the_sources_or_deleted(book):
    assert sources(book) == book.before
    assert all((book.out / name).read_text() == "mine" for name in USERS_FILES)


def test_a_failed_check_shows_although_its_cell_is_removed(book):
    [notice] = book.page("one").select(".unsupported")
    assert "The network wins." in notice.get_text()


def test_a_table_is_a_table_and_its_text_stays_text(book):
    cells = book.page("one").select("table td")
    assert [td.get_text() for td in cells] == ["50.0%", "a|b", "−25.0%", "<i>é"]
    assert [td["class"] for td in cells[:2]] == [["text-right"], ["text-left"]]


def test_a_table_is_numbered_and_captioned(book):
    assert "or Table 1.1." in book.text("one")
    assert r"Table 1.1 2 rows of \(\vert{}x\vert{}\) < y." in book.text("one")


def test_a_download_lands_at_the_top_of_the_site(book):
    assert book.page("one").select("a[href='../claims.csv']")
    csv = (book.out / "html/claims.csv").read_text()
    assert csv == "rate,$|x|$\n0.5,a|b\n-0.25,<i>é\n"


def test_the_site_offers_the_source_and_nothing_that_lies_beside_it(book):
    name = f"twogroup-{version('twogroup')}"
    assert book.page("index").select(f"a[href='../{name}.tar.gz']")
    with tarfile.open(book.out / f"html/{name}.tar.gz") as archive:
        files = {file.removeprefix(f"{name}/") for file in archive.getnames()}
    assert {"CITATION.cff", "COMMIT", "book/one.md", "lib/twogroup/toy.py"} <= files
    strays = "bad|home|kernel.json|pyc|secret"
    assert not [file for file in files if re.search(strays, file)]


def test_the_notebook_has_everything_written_in(book):
    assert book.page("one").select("a[href='one.ipynb']")
    notebook = nbformat.read(book.out / "html/book/one.ipynb", 4)
    nbformat.validate(notebook)
    code = [c.source for c in notebook.cells if c.cell_type == "code"]
    assert code[:2] == [COMPUTE, TABLE]
    prose = "\n".join(c.source for c in notebook.cells if c.cell_type == "markdown")
    for expected in [
        "**Preview: 10 of",
        "It is 85.3%",
        "Patuwo *et al.* [1993]",
        r"see (1.1) and Fig. 1.1 for $\mu_1 < \mu_2$",
        r"a_1 * b_1 = c \tag{1.1}",
        "```python\ndef answer():\n    return 41\n```",
        "**Fig. 1.1** It rises.",
        "> **Exercise 1**",
        "Decision Sciences, 24(4)",
        "<summary>Solution</summary>\n\nMultiply $6$ by seven.\n\n</details>",
    ]:
        assert expected in prose
    table = notebook.cells[[c.source for c in notebook.cells].index(TABLE)].outputs[0]
    assert table.data["text/markdown"].startswith("**Table 1.1** 2 rows")


def test_the_notebook_opens_with_what_a_reader_must_know(book):
    opening = nbformat.read(book.out / "html/book/one.ipynb", 4).cells[0].source
    pattern = (
        r'# .*One.*pip install "\./twogroup-.*about \d+ seconds.*the published run'
    )
    assert re.match(pattern, opening, re.DOTALL)


def test_a_solution_folds_with_its_code_and_one_notebook_lacks_both(book):
    [fold] = book.page("one").select(".solution > details")
    assert re.search("(?s)^Solution.*Multiply.*solution 42.*84", fold.get_text())
    assert "Afterwards" not in fold.get_text()
    whole, bare = (
        (book.out / f"html/book/{name}.ipynb").read_text()
        for name in ("one", "one-without-solutions")
    )
    for part in "Multiply", "6 * 7", "twice":
        assert part in whole and part not in bare
    assert "What is it?" in bare and "Afterwards." in bare
    assert not (book.out / "html/book/article-without-solutions.ipynb").exists()


def test_the_pdf_has_numbers_figures_and_solutions_but_no_boilerplate(book):
    need(HAS_TEX, "xelatex, latexmk and pdftotext")
    assert book.page("index").select("a[href='../twogroup.pdf']")
    pdf = book.out / "html/twogroup.pdf"
    text = subprocess.check_output(["pdftotext", pdf, "-"], text=True)
    for expected in ["85.3%", "−25.0%", "(1.1)", "Fig. 1.1: It rises", "solution 42"]:
        assert expected in text
    assert "Table 1.1: 2 rows" in text
    assert f"Version {version('twogroup')}, commit not known" in text.split("\f")[0]
    assert re.search(r"(?s)Contents.*Front.*Routes.*Theory.*Front", text)
    assert "Multiply 6 by seven." in text
    assert "boilerplate" not in text
    assert re.search("(?s)as html.*as latex.*typesetting.*pass 1.*pass 2", book.printed)
    assert all("Preview: 10 of" in page for page in text.split("\f")[:-1])
    assert " image " in subprocess.check_output(["pdfimages", "-list", pdf], text=True)


def test_the_article_is_also_typeset_alone(book):
    need(HAS_TEX, "xelatex, latexmk and pdftotext")
    assert book.page("index").select("a[href='../article.pdf']")
    command = ["pdftotext", "-layout", book.out / "html/article.pdf", "-"]
    text = " ".join(subprocess.check_output(command, text=True).split())
    for expected in [
        "Article The twogroup contributors",
        "book Two-Group Classification, Replicated.",
        f"Version {version('twogroup')}, commit not known",
        "Abstract We find 85.3%.",
        "1 Methods",
        "see the chapter, its Fig. 1.1 of the book, and Table 1.",
        "Table 1: Ours.",
        "References Adam S. Huarng",
    ]:
        assert expected in text
    assert not re.search("Patuwo|import|Contents", text, re.IGNORECASE)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_fails_the_build(tmp_path):
    book = ScratchBook(tmp_path, one=cell(COMPUTE) + cell(TABLE))
    (book.out / "html").mkdir(parents=True)
    (book.out / "html/claims.csv").symlink_to("/dev/full")
    assert "No space left" in book.build(succeeds=False).splitlines()[-1]


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"replications": 0}, ValueError, "replications"),
        ({"replications": -1}, ValueError, "replications"),
        ({"replications": 10**12}, ValueError, "replications"),
        ({"jobs": 0}, ValueError, "jobs"),
        ({"repository": 'https://github.com/a/b"><i>'}, ValueError, "OWNER/NAME"),
        ({"pdf": True}, RuntimeError, "needs xelatex.*apt-get install"),
        ({"out": Path(__file__, "site")}, OSError, "cannot write to"),
        ({"out": PACKAGE / "site"}, ValueError, "among the book's sources"),
        ({"out": SOURCES / "book"}, ValueError, "among the book's sources"),
    ],
)
def test_bad_requests_are_refused_before_any_work(
    tmp_path, monkeypatch, change, error, message
):
    monkeypatch.setenv("PATH", "")
    request = {"out": tmp_path / "site", "replications": 10} | change
    with pytest.raises(error, match=message):
        build(request.pop("out"), Settings(**request))
    assert not list(tmp_path.iterdir())
