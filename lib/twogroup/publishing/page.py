"""What a chapter calls to put computed numbers, tables and files on its page.

Everything here works in any Jupyter kernel, inside the build or outside it.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import pandas as pd
from IPython.display import display

from twogroup.defaults import CHECKOUT
from twogroup.tables.text import Formats, is_numeric, text_columns

__all__ = ["CACHE", "check", "download", "quote", "table"]

_BUILDING = "TWOGROUP_BUILDING" in os.environ
_GLUE = "application/papermill.record/"
_NEGATIVE_ZERO = re.compile(r"(?<![\w%])[-−](?=0(\.0+)?(?!\.?\d))")
_MATHS_OR_CODE = re.compile(r"(\$[^$]+\$|`[^`]+`)")

#: Where finished replications are kept; pass it to :func:`twogroup.run`.
CACHE = Path(
    os.environ.get("TWOGROUP_CACHE") or (CHECKOUT or Path()) / "_build/cache/results"
)


def quote(**strings: object) -> None:
    """Offer computed values to the prose, which quotes them by name.

    After ``quote(rate="85.3%")`` a chapter writes the role ``glue:text`` with ``rate``.
    Nothing is shown here, and outside the build nothing is done.
    """
    if not _BUILDING:
        return
    for name, value in strings.items():
        text = _NEGATIVE_ZERO.sub("", str(value))
        notes = {"scrapbook": {"name": name, "mime_prefix": _GLUE}}
        display({f"{_GLUE}text/plain": repr(text)}, metadata=notes, raw=True)


def table(
    frame: pd.DataFrame,
    formats: Formats | None = None,
    *,
    caption: str | None = None,
    name: str | None = None,
    best: Literal["max", "min"] | None = None,
) -> None:
    """Show a table, with its numbers aligned on the right.

    Parameters
    ----------
    frame : DataFrame
        Text is Markdown, and may hold ``$maths$``. The index leads the columns,
        unless it is an unnamed count of the rows.
    formats : str, function or mapping, optional
        A format such as ``"{:.1%}"`` for every float, or one for each named column.
        The tables of `twogroup.tables` bring their own.
    caption : str, optional
        Markdown, as above. The book numbers the tables that have one.
    name : str, optional
        The label by which the role ``numref`` refers to a captioned table.
    best : {"max", "min"}, optional
        Set in bold the highest or the lowest number of each row, standard errors
        apart, and any that rounds to the same. The caption gains a sentence that says
        so, unless it speaks of bold already.
    """
    if name and not caption:
        raise ValueError("a table needs a caption before it can have a name")
    columns = text_columns(frame, formats, best)
    for column in columns:
        numeric = is_numeric(column)
        column[:] = map(_escape, column)
        column.insert(1, "--:" if numeric else ":--")
    grid = "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))
    if not caption:
        return _show(grid)
    caption = _escape(" ".join(caption.split()))
    if best and "bold" not in caption.lower():
        caption += f" Bold marks each row's {'highest' if best == 'max' else 'lowest'}."
    options = f":class: labels-{frame.index.nlevels}\n"
    options += f":name: {name}\n" if name else ""
    directive = f":::{{table}} {caption}\n{options}\n{grid}\n:::"
    _show(f"**Table.** {caption}\n\n{grid}", {"text/markdown": directive})


def check(condition: object, sentence: str) -> None:
    """Say so on the page if this run does not support a sentence of the prose.

    `sentence` is what the prose says. Nothing is shown if its `condition` is true.
    """
    if not condition:
        _show(f"**This run does not support the text:** {sentence}", unsupported=True)


def download(frame: pd.DataFrame, name: str) -> None:
    """Offer a table as a CSV file at the top of the site, and show its link.

    `name` is a plain file name that ends in ``.csv``. The index is written only if it
    has a name. Outside the build the file is saved beside the cache, and its path is
    shown.
    """
    if not re.fullmatch(r"\w[\w.-]*\.csv", name):
        raise ValueError(f"name must be a plain file name ending in .csv, not {name!r}")
    path = Path(name) if _BUILDING else CACHE.parent / "downloads" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    frame.to_csv(path, index=any(frame.index.names), lineterminator="\n")
    size = f"{len(frame):,} rows"
    if _BUILDING:
        link = f'<p>Download <a href="../{name}" download>{name}</a> ({size}).</p>'
        offer = f"The book's site offers `{name}` ({size})."
        _show(offer, {"text/html": link}, download=name)
    else:
        _show(f"Saved {size} to `{path}`.")


def _show(markdown: str, in_book: Mapping[str, str] = {}, **notes: object) -> None:
    """Display Markdown. The build reads the notes, and prefers the forms `in_book`."""
    notes |= {"in_book": True} if in_book else {}
    data = {"text/markdown": markdown, "text/plain": markdown}
    display({**data, **in_book} if _BUILDING else data, metadata=notes, raw=True)


def _escape(text: str) -> str:
    """Keep a bar from ending the cell, and an angle bracket from opening a tag."""
    parts = _MATHS_OR_CODE.split(text)
    parts[::2] = [part.replace("<", "&lt;") for part in parts[::2]]
    return "".join(
        part.replace(r"\|", r"\Vert{}").replace("|", r"\vert{}")
        if part.startswith("$")
        else part.replace("|", r"\|")
        for part in parts
    )
