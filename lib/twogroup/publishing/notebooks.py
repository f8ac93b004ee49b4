"""Turn a chapter into a notebook that reads properly without Sphinx.

The prose is taken back from the finished page, where every number, citation,
cross-reference and piece of library source has already been written in.
"""

import copy
import json
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat
from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter
from nbformat import NotebookNode, v4

from .chapters import Chapter

ARCHIVE = f"twogroup-{version('twogroup')}.tar.gz"
CELL = "\ue000"  # Stands for a code cell in the prose: no text holds this character.


class _Prose(MarkdownConverter):
    """Sphinx's HTML as the Markdown that Jupyter understands."""

    def convert_span(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"${el.get_text()[2:-2].strip()}$" if el.css.match(".math") else text

    def convert_div(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if el.css.match(".math"):
            number = el.select_one(".eqno")
            label = number.extract().get_text().strip("()") if number else ""
            tag = label and rf" \tag{{{label}}}"
            tex = re.sub(r"\\(begin|end)\{split\}", "", el.get_text().strip()[2:-2])
            text = f"$$\n{tex.strip()}{tag}\n$$"
        elif el.css.match(".admonition"):
            text = re.sub(r"(?m)^", "> ", text.strip())
        return f"\n\n{text.strip()}\n\n"

    def convert_details(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n<details>\n{text.strip()}\n\n</details>\n\n"

    def convert_summary(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"<summary>{text}</summary>\n\n"


def installation(repository: str | None) -> str:
    """Say in Markdown how to install the library, and Jupyter with it."""
    git = f' With git, pip can also take `"twogroup[lab] @ git+{repository}"`.'
    return _filled("install.md", archive=ARCHIVE, git=git if repository else "")


def preface(repository: str | None, seconds: float, studies: float | None) -> str:
    """Write what a reader must know before running a notebook, and any `studies`."""
    time = f"{_duration(seconds)} when the book was built"
    if studies is not None:
        time += ", with the book's studies at hand. Your first run must compute those "
        time += "that it uses, and keeps them in `page.CACHE`"
        time += f": all of them took about {_duration(studies)} more" if studies else ""
        time += ". Lower `REPLICATIONS` for a quick look"
    return _filled("preface.md", installation=installation(repository), time=time)


def _filled(template: str, **words: str) -> str:
    return Path(__file__).with_name(template).read_text().format(**words).strip()


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} seconds"
    return f"{round(seconds / 60)} minutes"


def standalone(
    notebook: NotebookNode, html: str, preface: str, solutions: bool
) -> NotebookNode:
    """Join a chapter's executed code cells to the prose of its page."""
    page = BeautifulSoup(html, "html.parser")
    article: Any = page.select_one("article.bd-article")
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for solution in article.select("div.solution"):
        if solutions:  # Jupyter folds prose and code apart.
            solution.extend(solution.select("div.cell"))
        else:
            solution.decompose()
    if not solutions:
        code = [cell for cell in code if "solution" not in cell.metadata.tags]
    cited = {a["title"] for a in article.select("a[href*='bibliography.html#'][title]")}
    for element in article.select(".headerlink, .toctree-wrapper"):
        element.decompose()
    table_numbers = []
    for cell in article.select("div.cell"):
        numbers = cell.select("caption .caption-number")
        table_numbers.append([number.get_text().strip() for number in numbers])
        cell.replace_with(CELL, *cell.select("figcaption"))
    for link in article.select("a:not(.external)"):  # The other pages are not at hand.
        if link.select(".doc, .std-doc"):
            link.name = "em"
        else:
            link.unwrap()
    for title in article.select(".admonition-title, .caption-number"):
        title.name = "strong"
    converter = _Prose(heading_style="ATX", code_language="python", bullets="-")
    opening, *passages = converter.convert_soup(article).split(CELL)
    title, _, opening = opening.strip().partition("\n")
    if banner := page.select_one(".bd-header-announcement"):
        preface = f"**{banner.get_text().strip()}**\n\n{preface}"

    cells = [v4.new_markdown_cell(f"{title}\n\n{preface}")]
    cells.append(v4.new_markdown_cell(opening.strip()))
    for cell in code:
        tags = set(cell.metadata.tags)
        shown = not ("remove-cell" in tags or {"remove-input", "remove-output"} <= tags)
        cells.append(_code(cell, table_numbers.pop(0) if shown else []))
        if shown and (passage := passages.pop(0).strip()):
            cells.append(v4.new_markdown_cell(passage))
    if cited:
        listed = "\n".join(f"- {reference}" for reference in sorted(cited))
        cells.append(v4.new_markdown_cell(f"## References\n\n{listed}"))
    metadata = {key: notebook.metadata[key] for key in ("kernelspec", "language_info")}
    return v4.new_notebook(cells=cells, metadata=metadata)


def _code(cell: NotebookNode, table_numbers: list[str]) -> NotebookNode:
    """Copy a cell, folded as on the page, without what only the site can use."""
    cell = copy.deepcopy(cell)
    tags = set(cell.metadata.tags)
    cell.metadata.pop("mystnb", None)
    if any(re.fullmatch("(hide|remove)-(input|cell)|solution", tag) for tag in tags):
        hidden = bool({"hide-cell", "solution"} & tags)
        cell.metadata.jupyter = {"source_hidden": True, "outputs_hidden": hidden}
    cell.outputs = [o for o in cell.outputs if "scrapbook" not in o.get("metadata", {})]
    for output in cell.outputs:
        if "in_book" in output.get("metadata", {}):
            text = output.data["text/plain"]
            if text.startswith("**Table.**") and table_numbers:
                text = text.replace("Table.", table_numbers.pop(0), 1)
            output.data = {"text/markdown": text, "text/plain": text}
    return cell


def notebook_titles(name: str, chapter: Chapter) -> dict[str, str]:
    """Name a chapter's notebooks. The whole one is first."""
    titles = {f"{name}.ipynb": "This chapter as a notebook"} if chapter.code else {}
    if titles and any(":class: solution" in c.source for c in chapter.notebook.cells):
        titles[f"{name}-without-solutions.ipynb"] = "The notebook without solutions"
    return titles


def write_notebooks(site: Path, name: str, chapter: Chapter, preface: str) -> None:
    """Write a chapter's notebooks beside its page, unless they are newer."""
    path = site / f"{name}.html"
    for number, file in enumerate(notebook_titles(name, chapter)):
        script = site / f"{file}.js"
        if script.exists() and script.stat().st_mtime > path.stat().st_mtime:
            continue
        page = path.read_text()
        notebook = standalone(chapter.notebook, page, preface, number == 0)
        text = nbformat.writes(notebook)
        (site / file).write_text(text)
        # A page that was opened from disk may read no file but a script: see book.js.
        arguments = ", ".join(map(json.dumps, [Path(file).name, text]))
        script.write_text(f"saveNotebook({arguments});\n")
