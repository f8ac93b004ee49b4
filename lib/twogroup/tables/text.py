"""Turn a numeric table into text, at the moment that it is shown."""

import math
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

type Format = str | Callable[[Any], str]
type Formats = Format | Mapping[Any, Format]

NUMBER = re.compile(r"[<>≤≥±+\-−(\[\s]*\.?\d[\d\s.,%±+\-−–/e()\[\]]*|[-−–—]?")


def text_columns(
    frame: pd.DataFrame, formats: Formats | None = None, best: str | None = None
) -> list[list[str]]:
    """Give each column as its heading and then its entries, the index first.

    A table may carry formats of its own, by column, in ``attrs["formats"]``, and an
    order for its columns in ``attrs["order"]``. Under two levels of headings, the
    columns ``x`` and ``x_se`` are joined, as "85.3 (0.2)", with any count under
    ``failed``. With `best`, each row's winners are in Markdown's bold.
    """
    if best not in ("max", "min", None):
        raise ValueError(f'best must be "max" or "min", not {best!r}')
    order = frame.attrs.get("order", [])
    if set(frame) <= set(order):
        frame = frame[sorted(frame, key=order.index)]
    columns = []
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        for level, name in enumerate(frame.index.names):
            values = frame.index.get_level_values(level)
            columns.append([_text(name), *map(_text, values)])

    def entries(name: Any, values: pd.Series) -> list[str]:
        own = frame.attrs.get("formats", {}).get(name)
        if isinstance(formats, Mapping):
            return [_text(value, formats.get(name, own)) for value in values]
        return [
            _text(v, formats or own if isinstance(v, float) else own) for v in values
        ]

    paired = frame.columns if frame.columns.nlevels == 2 else []
    errors = {(x, y): (f"{x}_se", y) for x, y in paired if (f"{x}_se", y) in paired}
    rivals = frame[list(errors)] if errors else frame.select_dtypes("number")
    top = rivals.agg(best, axis="columns") if best else None
    for name, values in frame.items():
        texts = entries(name, values)
        if top is not None and name in rivals:
            wins = (values == top) | np.equal(texts, entries(name, top))
            both = zip(texts, wins.fillna(False), strict=True)
            texts = [f"**{text}**" if text and win else text for text, win in both]
        if error := errors.get(name):
            both = zip(texts, entries(error, frame[error]), strict=True)
            joined = [f"{value} ({se})" if se else value for value, se in both]
            failed = frame.get(("failed", name[1]), [0] * len(frame))
            for row in np.flatnonzero(np.greater(failed, 0)):
                joined[row] = f"{joined[row]} [{[*failed][row]:,.0f} failed]".lstrip()
            columns.append([_text(name[1]), *joined])
        elif name not in errors.values() and not (errors and name[0] == "failed"):
            columns.append([_text(name), *texts])
    return columns


def is_numeric(column: list[str]) -> bool:
    """Tell whether all that stands under a heading reads as numbers."""
    plain = (re.sub(r"\*\*|failed]$", "", text) for text in column[1:])
    return all(map(NUMBER.fullmatch, plain))


def significant(value: float, digits: int = 4) -> str:
    """Write a number of any size briefly, to about `digits` significant digits."""
    if not 1e-4 <= abs(value) < 1e7:
        return f"{value:.{max(1, digits - 2)}e}" if value else "0"
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"


def p_value(p: float) -> str:
    """Write a p-value to three decimals."""
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _text(value: Any, form: Format | None = None) -> str:
    if isinstance(value, tuple):
        return ", ".join(filter(None, map(_text, value)))
    if isinstance(value, str):
        return " ".join(value.split())
    if pd.isna(value) is True:
        return ""
    form = form or ("{:g}" if isinstance(value, float) else "{}")
    text = form.format(value) if isinstance(form, str) else form(value)
    return re.sub(r"^-", "−" if re.search("[1-9]|inf", text) else "", text)
