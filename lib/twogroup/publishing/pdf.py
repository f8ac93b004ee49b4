"""Lay the book out for print, and its article alone as a paper; and typeset them."""

import re
import shutil
from math import ceil
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen, run

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.builders.latex.nodes import thebibliography
from sphinx.util.texescape import escape
from sphinxcontrib.bibtex.nodes import raw_latex

from . import report

ARTICLE, BIBLIOGRAPHY = "book/article", "book/bibliography"
TITLES = {"twogroup.pdf": "The book as a PDF", "article.pdf": "The article as a PDF"}

# A line of a table, and the space between its columns, in widths of a digit.
LINE, PADDING = 100, 2.4
TEX_MARKUP = re.compile(r"\\[a-zA-Z]+(?=\{)|(?<=\\)[a-zA-Z]+|[{}^]")

PROGRAMS = ("xelatex", "latexmk", "kpsewhich")
# One file from each of the TeX packages that a small installation lacks.
FILES = ("polyglossia.sty", "tabulary.sty", "FreeSerif.otf")
REMEDY = (
    "On Debian or Ubuntu: apt-get install latexmk texlive-xetex "
    "texlive-fonts-recommended fonts-freefont-otf. "
    "Elsewhere, install TeX Live or MacTeX in full"
)


def require_tex() -> None:
    """Say what to install, if the PDF could not be typeset here."""
    missing = [program for program in PROGRAMS if not shutil.which(program)]
    if not missing:
        found = run(["kpsewhich", *FILES], capture_output=True).stdout
        missing = [file for file in FILES if file.encode() not in found]
    if missing:
        raise RuntimeError(f"the PDF needs {', '.join(missing)}. {REMEDY}")


def lay_out(app: Sphinx, book: nodes.document, name: str) -> None:
    """Give print the site's parts and numbers, and only the book's unfolded code."""
    if app.builder.name != "latex":
        return
    for code in list(book.findall(nodes.container)):
        hidden = name == ARTICLE or "tag_hide-input" in code.parent["classes"]
        if hidden and "cell_input" in code["classes"]:
            code.parent.remove(code)
    for table in list(book.findall(nodes.table)):
        _size_columns(table)
    if name == app.config.root_doc:
        _arrange_parts(app, book)
    elif name == ARTICLE:
        _arrange_article(app, book)


def _arrange_parts(app: Sphinx, book: nodes.document) -> None:
    # The front page's sections would otherwise take the first chapter numbers.
    front = book.next_node(nodes.section)
    front.insert(1, _unnumbered("chapter", front))
    while section := next((n for n in front if isinstance(n, nodes.section)), None):
        heading = _unnumbered("section", section)
        anchor = nodes.target(ids=section["ids"])
        front.replace(section, [heading, anchor, *section[1:]])
    parts = [n for n in front if "toctree-wrapper" in n.get("classes", [])]
    contents = app.config.external_site_map.root.subtrees
    for part, listed in zip(parts, contents, strict=True):
        if listed.caption:
            part.insert(0, latex(rf"\part{{{escape(listed.caption)}}}"))

    # Sphinx moves the references to the very end, and leaves their chapter empty.
    for references in list(book.findall(thebibliography)):
        for section in book.findall(nodes.section):
            if "bibliography" in section["names"]:
                references.parent.remove(references)
                section.append(references)
                break


def _size_columns(table: nodes.table) -> None:
    """Share the line among the columns as a browser does, and keep their alignment."""
    for empty in [p for p in table.findall(nodes.paragraph) if not p.children]:
        empty.parent.remove(empty)  # It would add a blank line to its row.
    rows = list(table.findall(nodes.row))
    columns = list(zip(*(row.children for row in rows), strict=True))
    texts = [[_as_wide_as(cell) for cell in cells] for cells in columns]
    right = ["text-right" in cells[-1]["classes"] for cells in columns]
    least, most = [], []
    for (heading, *body), numeric in zip(texts, right, strict=True):
        unbroken = heading.split() + (body if numeric else " ".join(body).split())
        least.append(max(map(_width, unbroken), default=0) + PADDING)
        most.append(max(map(_width, [heading, *body])) + PADDING)
    share = min(1, max(0, LINE - sum(least)) / max(1, sum(most) - sum(least)))
    widths = [ceil(a + share * (b - a)) for a, b in zip(least, most, strict=True)]
    spec = "".join(
        rf">{{\ragged{'left' if numeric else 'right'}\arraybackslash}}"
        rf"\X{{{width}}}{{{max(LINE, sum(widths))}}}"
        for width, numeric in zip(widths, right, strict=True)
    )
    table.parent.insert(table.parent.index(table), addnodes.tabular_col_spec(spec=spec))
    if len(rows) > 20 or share < 0.5:
        table["classes"].append("longtable")  # It may run on to the next page.


def _width(text: str) -> float:
    return sum(1.5 if c.isupper() else 0.6 if c in " .,()" else 1 for c in text)


def _as_wide_as(cell: nodes.Node) -> str:
    """Give text of about the cell's printed width: maths shrinks, and code is wide."""
    code = sum(len(literal.astext()) for literal in cell.findall(nodes.literal))
    return TEX_MARKUP.sub("", cell.astext()) + "x" * (code // 3)


def _unnumbered(level: str, section: nodes.section) -> nodes.raw:
    return latex(rf"\unnumbered{{{level}}}{{{escape(section[0].astext())}}}")


def latex(command: str) -> nodes.raw:
    """Make a node that only the PDF takes, as it is written."""
    return nodes.raw("", command, format="latex")


def withdraw(app: Sphinx) -> None:
    """Remove an earlier build's PDFs, which would show older results."""
    for name in TITLES:
        Path(app.outdir, name).unlink(missing_ok=True)


def typeset(pdf: Path) -> Path:
    """Run XeLaTeX on a PDF's source until the references settle, and give its path."""
    command = ["latexmk", "-g", "-pdfxe", "-halt-on-error"]
    command += ["-interaction=batchmode", pdf.with_suffix(".tex").name]
    with Popen(command, cwd=pdf.parent, stdout=PIPE, stderr=STDOUT) as latexmk:
        for line in latexmk.stdout or []:
            if done := re.match(rb"Run number (\d+) of rule 'xelatex'", line):
                report(f"XeLaTeX, pass {int(done[1])}")
    if latexmk.returncode:
        raise RuntimeError(f"XeLaTeX failed: see {pdf.with_suffix('.log')}")
    return pdf


def add_document(app: Sphinx, env: object) -> None:
    """Ask for article.tex. Any earlier, and Jupyter Book would overrule the request."""
    if app.builder.name == "latex":
        entry = (ARTICLE, "article.tex", "", app.config.author, "howto")
        app.config.latex_documents.append(entry)
        # Let it resolve references to the chapters that it is printed without.
        app.builder.get_target_uri = "%{}".format  # type: ignore[method-assign]


def _arrange_article(app: Sphinx, paper: nodes.document) -> None:
    """Give the article a title block and its own references."""
    body = paper.next_node(nodes.section)
    body.insert(1, latex(rf"\articletitle{{{escape(app.config.html_title)}}}"))
    for box in list(paper.findall(nodes.admonition)):
        if "abstract" in box["classes"]:
            box.parent.replace(box, _within("summary", *box[1:]))
    for table in list(paper.findall(nodes.table)):
        if "longtable" not in table["classes"]:
            table.parent.replace(table, _within("floatingtable", table))
    for link in list(paper.findall(nodes.reference)):
        if re.match(f"%(?!{ARTICLE}(#|$))", link.get("refuri", "")):
            where = " of the book" * isinstance(link, addnodes.number_reference)
            link.parent.replace(link, [*link.children, nodes.Text(where)])
    body += [latex(r"\section*{References}\small"), _cited(app, paper)]


def _within(environment: str, *content: nodes.Node) -> list[nodes.Node]:
    opening, closing = (latex(rf"\{end}{{{environment}}}") for end in ("begin", "end"))
    return [opening, *content, closing]


def _cited(app: Sphinx, paper: nodes.document) -> thebibliography:
    """Take from the book's bibliography the entries that the article links to."""
    links = " ".join(raw.rawsource for raw in paper.findall(raw_latex))
    cited = set(re.findall(rf"cite\.{BIBLIOGRAPHY}:([\w-]+)", links))
    entries = app.env.get_and_resolve_doctree(BIBLIOGRAPHY, app.builder)
    kept = [e for e in entries.findall(nodes.citation) if cited & set(e["ids"])]
    for entry in kept:
        del entry[2:]  # Resolved a second time, an entry repeats its text.
    return thebibliography("", *kept)


def setup(app: Sphinx) -> None:
    app.connect("env-updated", add_document)
    app.connect("doctree-resolved", lay_out)
    app.connect("builder-inited", withdraw)
