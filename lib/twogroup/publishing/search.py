"""The site's search index: the plain text of every section.

Sphinx's own finds pages, not sections, and fetches them for its excerpts, which a site
that was opened from disk may not do. book/_static/searchtools.js reads this one.
"""

import json
import re
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.utils.math import tex2unichar
from sphinx import addnodes
from sphinx.application import Sphinx

SYMBOLS = {**vars(tex2unichar)[f"math{k}"] for k in ("alpha", "ord", "bin", "rel")}
# A part is found under its own title, and not under that of the part around it.
PARTS = (nodes.section, addnodes.desc)
CODE = (nodes.literal_block, nodes.doctest_block, nodes.raw)
UNSEARCHED = (*CODE, nodes.Invisible, nodes.image, nodes.label)
SUFFIX = ".search.json"  # Of the file that keeps a page's entries.


def note_page(
    app: Sphinx, name: str, template: str, context: object, page: nodes.document | None
) -> None:
    """Keep a page's entries for later builds, which may not write it again."""
    if page is None:
        return
    chapter = app.env.titles[name].astext()
    entries = [
        {
            "url": f"{app.builder.get_target_uri(name)}#{anchor}",
            "chapter": chapter,
            "title": anchor if api else _plain(part[0]),
            "text": " ".join(_plain(node) for node in part[1:]).strip(),
            "api": api,
        }
        for part in page.findall(lambda node: isinstance(node, PARTS))
        for api in [isinstance(part, addnodes.desc)]
        for anchor in (part[0] if api else part)["ids"][:1]
    ]
    Path(app.doctreedir, name + SUFFIX).write_text(json.dumps(entries))


def write_index(app: Sphinx, error: Exception | None) -> None:
    """Gather the pages' entries, in the book's order."""
    if error or app.builder.name != "html":
        return
    pages = app.config.external_site_map
    files = [Path(app.doctreedir, name + SUFFIX) for name in pages]
    entries = [entry for file in files for entry in json.loads(file.read_bytes())]
    script = f"const SECTIONS = {json.dumps(entries)};\n"
    Path(app.outdir, "searchindex.js").write_text(script)


def _plain(node: nodes.Node) -> str:
    return " ".join(_text(node).split())


def _text(node: Any) -> str:
    if isinstance(node, nodes.Text):
        return node.astext()
    if isinstance(node, nodes.math):
        return _symbols(node.astext())
    if isinstance(node, nodes.math_block):
        return " … "
    if isinstance(node, (*PARTS, *UNSEARCHED)) or "text-right" in node["classes"]:
        return " "  # A table's numbers, on the right, would make a poor excerpt.
    text = "".join(map(_text, node.children))
    return text if isinstance(node, nodes.Inline) else f"{text} "


def _symbols(tex: str) -> str:
    """Write simple maths in Unicode, and leave the rest out."""
    text = re.sub(r"\\(math[a-z]+|text|boldsymbol|operatorname)\b|\\[,;! ]", "", tex)
    text = re.sub(r"\\([a-zA-Z]+)", lambda name: SYMBOLS.get(name[1], "\\"), text)
    text = re.sub(r"_(\d)", lambda digit: chr(ord("₀") + int(digit[1])), text)
    return "…" if re.search(r"[\\^_]", text) else re.sub("[{}]", "", text)


def setup(app: Sphinx) -> None:
    # _config.yml keeps the search page, without the index that Sphinx would make.
    app.connect("builder-inited", lambda app: setattr(app.builder, "search", False))
    app.connect("html-page-context", note_page)
    app.connect("build-finished", write_index)
