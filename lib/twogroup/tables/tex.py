"""Write columns of text as a LaTeX table that fits the page."""

import re
import textwrap
import unicodedata
from collections.abc import Collection
from functools import partial

import pandas as pd

from .text import is_numeric

LINE, PAGE = 28, 45  # The characters of a label that fit, and the lines of a table.

# A box is shrunk only if it is wider than the line, or too tall for a page. TeX's
# division is rough, so it needs a hundredth of the line to spare.
FITTED = r"""% Needs \usepackage{booktabs,graphicx}
\noindent\resizebox{\ifdim\width>.99\linewidth.99\linewidth\else\width\fi}{!}{%
\resizebox*{!}{\ifdim\totalheight>.85\textheight.85\textheight\else\totalheight\fi}{%
\setlength{\tabcolsep}{4pt}TABULAR}}
"""

GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
# pandas escapes too little: LaTeX's default fonts print < as ¡, and have no Greek.
ESCAPES = str.maketrans(
    {sign: rf"\{sign}" for sign in "&%$#_{}"}
    | {sign: f"${sign}$" for sign in "<>|"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {'"': r"\texttt{\char34}", "`": r"{}`", "−": "$-$", "×": r"$\times$"}
    | {"≤": r"$\leq$", "≥": r"$\geq$", "≠": r"$\neq$", "≈": r"$\approx$"}
    | {"∞": r"$\infty$", "√": r"$\surd$"}
    | {chr(0x2080 + digit): f"$_{digit}$" for digit in range(10)}
    | {c: rf"$\{name.title() if c.isupper() else name}$" for c, name in GREEK.items()}
)


def tabular(columns: list[list[str]], maths: Collection[str]) -> str:
    """Write columns, each led by its heading. Only the headings in `maths` are TeX."""
    # A table with much to say is scaled least if its labels widen as it lengthens.
    characters = max(sum(map(len, column)) for column in columns)
    cell = partial(_cell, width=max(LINE, 3 * characters // (2 * PAGE)))
    cells = [
        [heading if heading in maths else cell(heading), *map(cell, entries)]
        for heading, *entries in columns
    ]
    headings, *rows = zip(*cells, strict=True)
    sides = "".join("r" if is_numeric(column) else "l" for column in columns)
    text = pd.DataFrame(rows, columns=headings).to_latex(
        index=False, escape=False, column_format=sides
    )
    return FITTED.replace("TABULAR", text.rstrip())


def _cell(text: str, width: int) -> str:
    lines = [_escape(line) for line in textwrap.wrap(text, width)]
    if len(lines) < 2:
        return "".join(lines)
    body = r"\\\quad ".join(lines)
    return rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{body}\end{{tabular}}"


def _escape(text: str) -> str:
    """Keep text from being read as a command, a dash, or an option of the last row."""
    return re.sub(r"^(?=[\[(*])|(?<=-)(?=-)", "{}", text.translate(ESCAPES))
