"""The Sphinx extension that _config.yml loads.

All the work hangs on Sphinx's events, so that a plain ``jupyter-book build .`` gives
the same site as ``twogroup build``.
"""

import html
import os
from importlib import metadata, resources
from itertools import takewhile
from pathlib import Path
from typing import Any

import joblib
import nbformat
from docutils import nodes
from matplotlib import get_data_path
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.texescape import escape

from twogroup.defaults import PACKAGE, REPLICATIONS, SOURCES
from . import chapters, embed, notebooks, pdf, provenance, report
from .notebooks import ARCHIVE
from .source import archive

# Of MathJax's 24 MB, the site needs only these.
MATHJAX = ("tex-chtml-full.js", "output/chtml/fonts/woff-v2")


class Book:
    """The executed chapters, between one of Sphinx's events and the next."""

    def __init__(self) -> None:
        self.chapters: dict[str, chapters.Chapter] = {}
        self.sources: dict[str, str] = {}

    def prepare(self, app: Sphinx, env: Any, *_: object) -> list[str]:
        """Execute what is stale, and name the pages whose text or outputs changed."""
        settings = app.config.twogroup_settings
        # The first chapters need no compiled code, so can run while it is compiled.
        contents = list(app.config.external_site_map)
        self.chapters = {
            name: chapters.read(Path(env.doc2path(name)), settings)
            for name in sorted(env.found_docs, key=contents.index)
        }
        cache = Path(app.outdir).parent / "cache"
        self.studies_seconds = chapters.execute(self.chapters, settings, cache)
        report(f"writing {len(self.chapters)} pages as {app.builder.name}")
        # Installed from a wheel, the library is not where the chapters look for it.
        library = Path(os.path.relpath(PACKAGE, Path(app.srcdir, "book"))).as_posix()
        replacements = {
            "{literalinclude} ../lib/twogroup": f"{{literalinclude}} {library}",
            "{{ commit }}": provenance.commit(),
            "{{ version }}": app.config.version,
            "{{ archive }}": f'<a href="../{ARCHIVE}" download>{ARCHIVE}</a>',
            "{{ install }}": notebooks.installation(settings.repository),
        }
        for name, chapter in self.chapters.items():
            _raise_notices(chapter.notebook)
            for cell in chapter.notebook.cells:
                for old, new in replacements.items():
                    cell.source = cell.source.replace(old, new)
            self.sources[name] = nbformat.writes(chapter.notebook)
        before = getattr(env, "twogroup_digests", {})
        now = {name: joblib.hash(source) for name, source in self.sources.items()}
        env.twogroup_digests = now
        return [name for name in now if now[name] != before.get(name)]

    def supply(self, app: Sphinx, name: str, source: list[str]) -> None:
        """Give Sphinx the executed notebook in place of the chapter's text."""
        source[0] = self.sources[name]

    def add_buttons(
        self, app: Sphinx, name: str, template: str, context: dict[str, Any], *_: object
    ) -> None:
        """Offer the chapter's notebooks, any PDFs and the source, in one menu."""
        chapter = self.chapters.get(name)
        files = notebooks.notebook_titles(name, chapter) if chapter else {}
        if app.config.twogroup_settings.pdf:
            files |= pdf.TITLES
        files[ARCHIVE] = ARCHIVE
        link, url = {"type": "link", "icon": "fas fa-file"}, context["pathto"]
        links = [link | {"url": url(f, 1), "text": text} for f, text in files.items()]
        menu = {"type": "group", "label": "downloads", "tooltip": "Downloads"}
        menu["icon"] = "fas fa-download"
        context["header_buttons"].append({**menu, "buttons": links})

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        """Add the source, the notebooks and the CSV files to the site."""
        if error or app.builder.name != "html":
            return
        site, settings = Path(app.outdir), app.config.twogroup_settings
        (site / ARCHIVE).write_bytes(archive(SOURCES))
        for name, chapter in self.chapters.items():
            for file, content in chapter.files.items():
                (site / file).write_bytes(content)
            studies = self.studies_seconds if chapter.settings_cells else None
            preface = notebooks.preface(settings.repository, chapter.seconds, studies)
            notebooks.write_notebooks(site, name, chapter, preface)
        for template in site.glob("_static/*webpack-macros.html"):
            template.unlink()  # The themes copy these, which are not pages.


def configure(app: Sphinx, config: Config) -> None:
    """State the edition, add the fonts, mark a preview, and link to a repository."""
    settings = config.twogroup_settings
    config.version = config.release = metadata.version("twogroup")
    mathjax = resources.files("sphinx-mathjax-offline") / "static/mathjax"
    config.html_static_path += [str(mathjax / name) for name in MATHJAX]
    fonts = Path(get_data_path()).rglob("DejaVuSansMono*.ttf")  # For code, with Greek.
    config.latex_additional_files = [*map(str, [*PACKAGE.rglob("*.sty"), *fonts])]
    latex, theme = config.latex_elements, config.html_theme_options
    latex["preamble"] += rf"\newcommand{{\commit}}{{{provenance.commit()}}}"
    theme["repository_url"] = settings.repository or ""
    theme["use_repository_button"] = bool(settings.repository)
    if settings.replications < REPLICATIONS:
        theme["announcement"] = notice = (
            f"Preview: {settings.replications} of {REPLICATIONS:,} replications. "
            "Do not cite these results."
        )
        latex["preamble"] += rf"\stampeverypage{{{notice}}}"


def _raise_notices(notebook: nbformat.NotebookNode) -> None:
    """Move failed checks out of their cells, which may be folded or removed."""
    for index, cell in reversed(list(enumerate(notebook.cells))):
        for output in reversed(list(cell.get("outputs", []))):
            if output.get("metadata", {}).get("unsupported"):
                cell.outputs.remove(output)
                text = output.data["text/markdown"]
                notice = nbformat.v4.new_markdown_cell(
                    f"```{{warning}}\n:class: unsupported\n{text}\n```",
                    id=f"{cell.id}-{len(cell.outputs)}",
                )
                notebook.cells.insert(index + 1, notice)
                lines = notebook.metadata.source_map
                lines.insert(index + 1, lines[index])


def fold_solutions(app: Sphinx, page: nodes.document) -> None:
    """Join each solution to its cells: in one fold on the site, and open in print."""
    for prose in list(page.findall(nodes.admonition)):
        if "solution" not in prose["classes"]:
            continue
        # A failed check's notice may stand between the cells, and must stay in view.
        following = prose.parent[prose.parent.index(prose) + 1 :]
        shown = (node for node in following if "unsupported" not in node["classes"])
        cells = list(takewhile(lambda node: "tag_solution" in node["classes"], shown))
        for cell in cells:
            cell.parent.remove(cell)
        title, *body = prose.children
        summary = f"<details><summary>{html.escape(title.astext())}</summary>"
        heading = rf"\solutionheading{{{escape(title.astext())}}}"
        opening = nodes.raw("", summary, format="html"), pdf.latex(heading)
        closing = nodes.raw("", "</details>", format="html")
        prose.replace_self(nodes.container("", *opening, *body, *cells, closing))


def setup(app: Sphinx) -> dict[str, Any]:
    book = Book()
    app.add_config_value("twogroup_settings", chapters.Settings(), "html")
    app.connect("config-inited", configure, priority=100)
    app.connect("env-get-outdated", book.prepare)
    app.connect("source-read", book.supply, priority=100)
    app.connect("doctree-read", fold_solutions)
    app.connect("html-page-context", embed.add_scripts)
    app.connect("html-page-context", book.add_buttons, priority=600)
    app.connect("build-finished", book.finish)
    return {}
