"""Put an interactive figure on a page.

Its cell shows a still, which is all that the PDF and the notebook keep. On the site,
explorer.js sets the working figure in the still's place.
"""

import base64
import gzip
import json
import re
from importlib import metadata
from pathlib import Path
from typing import Any

from docutils import nodes
from IPython.display import display
lazy import vl_convert
lazy from sphinx.application import Sphinx

lazy from twogroup.studies.interactive import Explorer
from . import page

__all__ = ["show"]

PREFIX = "explorer-"  # Of the still's class, and of the file that holds the results.
NOTICE = (
    "/*! Vega, Vega-Lite and Vega-Embed, with their dependencies. BSD-3-Clause, "
    "(c) University of Washington Interactive Data Lab. */\n"
)


def show(explorer: Explorer, name: str) -> None:
    """Show an interactive figure on the site, and a still of it everywhere else.

    A page may have one, since its options are kept in the page's address. Its `name` is
    of lower-case letters, and no other figure of the book has it. The cell must give
    its image the class ``explorer-<name>``, by which the site finds it.
    """
    if not re.fullmatch("[a-z]+", name):
        raise ValueError(f"name must be lower-case letters, not {name!r}")
    name, alt = PREFIX + name, explorer.description
    notes: dict[str, Any] = {"image/png": {"alt": alt, "width": 620}}
    if page._BUILDING:
        notes["download"] = file = f"{name}.js"
        text = json.dumps(explorer.to_dict(), separators=(",", ":"), allow_nan=False)
        # Compressed here, since a site on disk has no server to do so.
        packed = base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
        Path(file).write_text(f'explore("{name}", "{packed}");\n', "ascii")
    still = base64.b64encode(explorer.still()).decode()
    display({"image/png": still, "text/plain": alt}, metadata=notes, raw=True)


def add_scripts(
    app: Sphinx, name: str, template: str, context: Any, tree: nodes.document | None
) -> None:
    """Give the scripts to a page that has an interactive figure, and to no other."""
    for image in tree.findall(nodes.image) if tree else []:
        for figure in (c for c in image["classes"] if c.startswith(PREFIX)):
            app.add_css_file("explorer.css")
            for script in _vega(Path(app.outdir)), "explorer.js", f"../{figure}.js":
                app.add_js_file(script, loading_method="defer")


def _vega(site: Path) -> str:
    """Write the script that draws charts, if the site lacks it, and give its name."""
    path = site / "_static" / f"vega-{metadata.version('vl-convert-python')}.js"
    if not path.exists():
        script = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
        path.parent.mkdir(parents=True, exist_ok=True)
        # A function keeps its short names from clashing with Sphinx's.
        path.write_text(f"{NOTICE}(() => {{\n{script}\n}})();\n")
    return path.name
