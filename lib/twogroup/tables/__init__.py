"""Tables for a report.

They hold numbers, and carry the formats in which `page.table` and `latex` show them.
Rates are given in per cent: the columns whose names end in ``_rate``, and sensitivity
and specificity.
"""

from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from twogroup.analysis.anova import anova
from twogroup.analysis.columns import Names, as_list, is_rate, require_columns, scale_of
from twogroup.analysis.design import SAMPLE
from twogroup.analysis.duncan import duncan
from twogroup.analysis.numbering import Numbering
from twogroup.analysis.summaries import summarise
from twogroup.analysis.transforms import arcsine
lazy from twogroup.simulation.study import Study
lazy from twogroup.studies.figures import choice_names, tally
lazy from twogroup.studies.huarng.figures import huarng_names
from .tex import tabular
from .text import Format, Formats, p_value, significant, text_columns

# The heading and the format of each column of an analysis of variance.
_ANOVA: dict[str, tuple[str, Format]] = {
    "sum_sq": ("$SS$", significant),
    "df": ("df", "{:,.0f}"),
    "mean_sq": ("$MS$", significant),
    "F": ("$F$", "{:,.1f}"),
    "PR(>F)": ("$p$", p_value),
    "partial_eta_sq": (r"$\eta^2_{\mathrm{p}}$", "{:.3f}"),
    "epsilon": (r"$\varepsilon$", "{:.2f}"),
}
_HEADINGS = {column: heading for column, (heading, _) in _ANOVA.items()}
_ANOVA_FORMATS = {
    prefix + heading: form
    for prefix in ("", "Paired ")
    for heading, form in _ANOVA.values()
}
_RESIDUALS = {
    "of which between samples": "Residual",
    "and within samples": "Residual (method)",
}


def bayes_rates(study: Study, by: Names) -> pd.Series:
    """Give the Bayes rate, as a fraction, for each combination of some factors.

    Parameters
    ----------
    study : Study
        The rate follows its priors. A `Dataset` has none, and gets NaN.
    by : str or list of str
        The factors that determine the rate; there may be none.
    """
    by, cells = as_list(by), study.cells()
    levels = pd.DataFrame([cell.levels for cell in cells])
    require_columns(levels, by)
    number = Numbering(levels)
    # Cells that differ only in size share a population, and integrating is slow.
    sources: list = [cell.population for cell in cells]
    distinct = {id(s): s for s in sources if hasattr(s, "bayes_rate")}
    known = {k: source.bayes_rate().rate for k, source in distinct.items()}
    rates = pd.Series([known.get(id(s), np.nan) for s in sources]).groupby(number(*by))
    if (rates.max() - rates.min() > 1e-12).any():
        raise ValueError(f"{by} do not determine the Bayes rate: add other factors.")
    return pd.Series(rates.first().to_numpy(), number.levels(*by), name="Bayes")


def by_method(
    summary: pd.DataFrame, statistic: str = "mean", percent: bool | None = None
) -> pd.DataFrame:
    """Spread the methods of a summary over columns.

    Parameters
    ----------
    summary : DataFrame
        From `summarise` or `paired_differences`, with ``method`` in its index.
    statistic : {"mean", "median"}
        What to give, beside its standard error.
    percent : bool, optional
        Whether to multiply by 100. By default, only a rate is.

    Returns
    -------
    DataFrame
        ``table["mean"]`` and ``table["mean_se"]`` each have a row per cell and a
        column per method. They are shown together, as "85.3 (0.2)". If any fit failed,
        ``table["failed"]`` counts those, and the cell shows it.

    Examples
    --------
    >>> data = pd.DataFrame({"method": ["LDA", "QDA"], "test_rate": [0.75, 0.5]})
    >>> by_method(summarise(data, "method"))["mean"]
    method   LDA   QDA
    0       75.0  50.0
    """
    if "method" not in summary.index.names:
        raise ValueError('The summary must be by "method", among other columns.')
    columns, scale = [statistic, f"{statistic}_se"], scale_of(summary, percent)
    require_columns(summary, columns)
    rows = scale * summary[columns]
    if "failed" in summary and summary["failed"].any():
        rows, columns = rows.assign(failed=summary["failed"]), [*columns, "failed"]
    if rows.index.nlevels == 1:
        rows = pd.concat({0: rows})
    cells, methods = rows.index.droplevel("method"), rows.index.unique("method")
    table = rows.unstack("method").reindex(
        index=cells.unique(), columns=pd.MultiIndex.from_product([columns, methods])
    )
    value, error = ("{:.1f}", _points) if scale == 100 else (_three, _two)
    return _formatted(table, {c: value if c[0] == statistic else error for c in table})


def anova_table(table: pd.DataFrame) -> pd.DataFrame:
    """Give a table from `anova` the conventional columns, mean squares among them.

    Examples
    --------
    >>> data = pd.DataFrame({"a": list("xxxyyy"), "y": [1, 2, 3, 4, 6, 8]})
    >>> anova_table(anova(data, "y", "a"))["$MS$"].round(1).to_dict()
    {'a': 24.0, 'Residual': 2.5}
    """
    require_columns(table, ["sum_sq", "df"])
    table = table.assign(mean_sq=table["sum_sq"] / table["df"]).filter(list(_ANOVA))
    table = table.rename(index=partial(_term, terms=table.index), columns=_HEADINGS)
    return _formatted(table.rename_axis("Term"), _ANOVA_FORMATS | {"$F$": "{:,.2f}"})


def both_anovas(
    results: pd.DataFrame, cell: Names, rate: str = "test_rate"
) -> pd.DataFrame:
    """Set the ordinary and the paired analysis of variance side by side.

    Parameters
    ----------
    results : DataFrame
        A results table.
    cell : str or list of str
        The factors to cross with ``method``; there may be none.
    rate : str
        The response. A rate is analysed as arcsin √rate, and any other as it is.

    Returns
    -------
    DataFrame
        A row per term, with ``df``, partial η², ``$F$`` and ``$p$``; then the last
        three again, as in ``Paired $F$``; then ``$SS$`` and ``$MS$``. They are shown in
        the conventional order. The last rows split the residual.
    """
    model = _levelled(results, rate), rate, [*as_list(cell), "method"]
    plain, paired = anova(*model, subject=None), anova(*model, "replication")
    tests = ["partial_eta_sq", "F", "PR(>F)"]
    left = plain[["df", *tests]].rename(columns=_HEADINGS)
    table = left.join(paired[tests].rename(columns=_HEADINGS).add_prefix("Paired "))
    table["$SS$"] = plain["sum_sq"]
    table = table.rename(index=partial(_term, terms=table.index))
    if "Residual (method)" in paired.index:
        for row, term in _RESIDUALS.items():
            table.loc[row, ["$SS$", "df"]] = list(paired.loc[term, ["sum_sq", "df"]])
    table["$MS$"] = table["$SS$"] / table["df"]
    table = _formatted(table.rename_axis("Term"), _ANOVA_FORMATS)
    table.attrs["order"] = list(_ANOVA_FORMATS)
    return table


def duncan_table(
    results: pd.DataFrame,
    cell: Names,
    compare: str,
    rates: Mapping[str, str],
    subject: Names | None = SAMPLE,
) -> pd.DataFrame:
    """Give each level's mean of several responses, with Duncan's letters.

    Parameters
    ----------
    results, cell
        As for `both_anovas`.
    compare : str
        ``"method"``, or a factor in `cell`.
    rates : dict
        A label for each response. A rate is tested as arcsin √rate, but its own mean
        is given.
    subject : str or list of str, optional
        As for `duncan`: None gives the papers' ordinary test.

    Returns
    -------
    DataFrame
        For the label "Test": ``Test (%)``, or ``Test`` if it is not a rate; and
        ``Test group``, in which ``a`` is the largest.
    """
    columns, factors = {}, [*as_list(cell), "method"]
    formats: dict[str, Format] = {}
    for label, rate in rates.items():
        heading, scale = (f"{label} (%)", 100) if is_rate(rate) else (label, 1)
        formats[heading] = "{:.1f}" if is_rate(rate) else _three
        columns[heading] = scale * summarise(results, compare, rate, subject)["mean"]
        model = _levelled(results, rate), rate, factors
        columns[f"{label} group"] = duncan(*model, compare, subject=subject)["group"]
    table = pd.DataFrame(columns).reindex(results[compare].unique())
    return _formatted(table.rename_axis(compare), formats)


def latex(table: pd.DataFrame, formats: Formats | None = None) -> str:
    r"""Write a table as LaTeX that fits the page.

    The document needs ``\usepackage{booktabs,graphicx}``. Put the text where it
    belongs, or inside a ``table`` environment with your caption. Long labels are
    broken, and a table that is still too large is scaled down.

    Parameters
    ----------
    table : DataFrame
        One from `anova` gets the columns of `anova_table`. Names and levels are
        printed as they are written; a script other than Latin or Greek needs a font.
    formats : str or mapping, optional
        As for `page.table`.

    Examples
    --------
    >>> data = pd.DataFrame({"n_train": list("xxxyyy"), "y": [1, 2, 3, 4, 6, 8]})
    >>> print(latex(anova(data, "y", "n_train")).splitlines()[7])
    n\_train & 24.00 & 1 & 24.00 & 9.60 & 0.036 & 0.706 \\
    """
    if {"sum_sq", "df"} <= set(table.columns):
        table = anova_table(table)
    return tabular(text_columns(table, formats), maths=_ANOVA_FORMATS)


def listing(items: Iterable[str]) -> str:
    """Write items as prose, or "none" if there are none.

    Examples
    --------
    >>> listing(["LDA", "QDA", "NN"])
    'LDA, QDA and NN'
    """
    *others, last = list(items) or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def _formatted(table: pd.DataFrame, formats: Mapping) -> pd.DataFrame:
    table.attrs = {"formats": dict(formats)}
    return table


def _levelled(results: pd.DataFrame, response: str) -> pd.DataFrame:
    require_columns(results, [response])
    if is_rate(response):
        return results.assign(**{response: arcsine(results[response])})
    return results


def _term(name: str, terms: pd.Index) -> str:
    """Write a:b as a × b. A colon within a factor's own name is left."""
    if name.startswith("Residual ("):
        return f"Residual ({_term(name[10:-1], terms)})"
    for at, sign in enumerate(name):
        if sign == ":" and name[:at] in terms and name[at + 1 :] in terms:
            return f"{name[:at]} × {_term(name[at + 1 :], terms)}"
    return name


def _points(error: float) -> str:
    return f"{error:.2f}" if error < 0.05 else f"{error:.1f}"


_two, _three = partial(significant, digits=2), partial(significant, digits=3)
