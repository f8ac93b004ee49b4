"""Tables hold numbers, read well when shown, and compile in LaTeX."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from made_results import CELL, METHODS, made_results
from scratch_book import need
from twogroup import (
    Dataset,
    Normal,
    Population,
    Study,
    anova,
    paired_differences,
    summarise,
    tables,
)
from twogroup.tables.text import significant, text_columns

NAMES = ["n_train", "50% & more", "[a:b] <λ> $x$ #1 {~^\\} --", "method"]
LONG = [f"{letter * 40} of the {letter} kind" for letter in "WMQD"]
DOCUMENT = r"""\documentclass[%s]{article}
\usepackage{booktabs,graphicx}
\begin{document}
\begin{table}\caption{Results}\input{table}\end{table}
\input{table}
\end{document}
"""


def shown(table):
    return {column[0]: column[1:] for column in text_columns(table)}


def test_by_method_keeps_the_order_and_joins_the_errors_only_when_shown():
    data = made_results()
    table = tables.by_method(summarise(data, [*CELL, "method"]))
    rates = (
        100 * data.query("problem == 'wide' and n == 90 and method == 'NN'").test_rate
    )
    assert table["mean"].iloc[0, 2] == pytest.approx(rates.mean())
    assert list(shown(table)) == [*CELL, *METHODS]
    assert shown(table)["n"] == ["90", "30", "60"] * 2
    assert shown(table)["NN"][0] == f"{rates.mean():.1f} ({stats.sem(rates):.1f})"


def test_a_metric_that_is_no_rate_keeps_its_units_and_its_gaps():
    data = made_results(2).query("n == 30 and problem == 'wide'").drop(columns=CELL)
    data["test_cost"] = [-1000, -1500, 0.002, 0.004, np.nan, np.nan]
    table = tables.by_method(summarise(data, "method", "test_cost"))
    assert shown(table) == {
        "LDA": ["−1,250 (250)"],
        "QDA": ["0.00300 (0.0010)"],
        "NN": [""],
    }
    with pytest.warns(UserWarning, match="Left out NN"):
        letters = tables.duncan_table(data, [], "method", {"Cost": "test_cost"}, None)
    assert shown(letters)["Cost"] == ["−1,250", "0.00300", ""]
    assert shown(letters)["Cost group"] == ["b", "a", ""]


def test_both_anovas_holds_a_large_f_as_a_number():
    data = made_results(30)
    table = tables.both_anovas(data, CELL)
    data["y"] = np.arcsin(np.sqrt(data.test_rate))
    paired = anova(data, "y", [*CELL, "method"], [*CELL, "replication"])
    assert table.loc["n × method", "Paired $F$"] == pytest.approx(paired.F["n:method"])
    assert table.loc["n", "$F$"] > 1000
    assert re.fullmatch(r"\d,\d{3}\.\d", shown(table)["$F$"][1])
    assert shown(table)["$p$"][1] == "<0.001"
    assert shown(table)["df"][-3:] == ["522", "174", "348"]


def test_both_anovas_shows_the_conventional_columns_and_keeps_their_places():
    table = tables.both_anovas(made_results(), CELL)
    eta = r"$\eta^2_{\mathrm{p}}$"
    assert list(shown(table))[1:7] == ["$SS$", "df", "$MS$", "$F$", "$p$", eta]
    assert list(table)[:4] == ["df", eta, "$F$", "$p$"]
    squares, mean = table["$SS$"], table["$MS$"]
    assert squares.iloc[-2:].sum() == pytest.approx(squares["Residual"])
    for f, error in ("$F$", "Residual"), ("Paired $F$", "and within samples"):
        assert table.loc["method", f] == pytest.approx(mean["method"] / mean[error])


def test_huarngs_names_are_given_only_when_asked_for():
    data = made_results().rename(columns={"problem": "shift", "n": "dispersion"})
    cell = ["shift", "dispersion"]
    means = tables.by_method(summarise(data, [*cell, "method"]))
    assert list(shown(means)) == [*cell, *METHODS]
    named = shown(tables.huarng_names(means))
    assert list(named) == ["MEAN", "LAMBDA", *METHODS]
    assert list(named.values()) == list(shown(means).values())
    terms = shown(tables.huarng_names(tables.both_anovas(data, cell)))["Term"]
    assert "MEAN × LAMBDA × method" in terms


def test_bayes_rates_must_be_determined_by_the_factors():
    study = Study(
        factors={"gap": [2, 1], "n": [10, 20]},
        population=lambda gap: Population(Normal([0], [[1]]), Normal([gap], [[1]])),
        n_train="n",
        n_test=10,
        methods={"LDA": None},
    )
    expected = {2: stats.norm.cdf(1), 1: stats.norm.cdf(0.5)}
    assert tables.bayes_rates(study, "gap").to_dict() == pytest.approx(expected)
    with pytest.raises(ValueError, match="do not determine"):
        tables.bayes_rates(study, "n")
    one = replace(study, factors={"gap": [2], "n": [10, 20]})
    assert tables.bayes_rates(one, []).item() == pytest.approx(expected[2])
    rows = Dataset(np.arange(40.0)[:, None], np.arange(40) % 2)
    assert (
        tables.bayes_rates(replace(one, population=lambda gap: rows), "n").isna().all()
    )


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (1e-9 / 3, "3.33e-10"), (0.5, "0.5000"), (123456.7, "123,457")],
)
def test_numbers_of_any_size_are_brief(value, text):
    assert significant(value) == text


def test_a_tiny_standard_error_keeps_two_digits():
    assert significant(1.4e-5, digits=2) == "1.4e-05"


def test_no_zero_is_negative():
    frame = pd.DataFrame({"a": [-0.01, -0.06]})
    assert text_columns(frame, "{:.1f}") == [["a", "0.0", "−0.1"]]


def typeset(table, engine, options, folder):
    """Give the text of the PDF, which must have nothing beyond its margins."""
    need(shutil.which(engine) and shutil.which("pdftotext"), f"{engine} and pdftotext")
    (folder / "table.tex").write_text(tables.latex(table))
    (folder / "paper.tex").write_text(DOCUMENT % options)
    command = [engine, "-interaction=batchmode", "-halt-on-error", "paper"]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    log = (folder / "paper.log").read_text(errors="replace")
    assert done.returncode == 0, log
    assert not re.search("Overfull|too large|Missing character", log), log
    command = ["pdftotext", "-layout", "paper.pdf", "-"]
    return " ".join(subprocess.check_output(command, cwd=folder, text=True).split())


def four_factors(names):
    shape = 2, 2, 2, 3, 3
    data = pd.DataFrame(np.indices(shape).reshape(5, -1).T, columns=[*names, "s"])
    return data.assign(y=np.random.default_rng(0).normal(size=len(data)))


@pytest.mark.parametrize(
    ("engine", "options"), [("pdflatex", "letterpaper"), ("xelatex", "a4paper,12pt")]
)
@pytest.mark.parametrize("subject", [None, "s"])
def test_an_anova_compiles_and_its_names_stay_text(engine, options, subject, tmp_path):
    table = anova(four_factors(NAMES), "y", NAMES, subject, subject and NAMES)
    text = typeset(table, engine, options, tmp_path)
    assert "Term SS df MS F p" in text.replace("M S", "MS")
    row = table.loc["50% & more:method"]
    assert f"50% & more × method {significant(row.sum_sq)} 2" in text
    assert re.search(r"\[a:b\] ?< ?λ ?> ?\$x\$ #1 \{.*\\\} --", text)


def test_very_long_names_still_fit(tmp_path):
    table = anova(four_factors(LONG), "y", LONG, "s", LONG)
    assert "Residual" in typeset(table, "pdflatex", "a4paper", tmp_path)


def test_the_other_tables_compile(tmp_path):
    data = made_results(methods=["*$5 rule", "a_b & c"])
    summary = tables.by_method(summarise(data, [*CELL, "method"]))
    letters = tables.duncan_table(data, CELL, "method", {"Test": "test_rate"})
    for table, expected in [
        (summary, "*$5 rule"),
        (letters, "Test (%)"),
        (tables.both_anovas(data, CELL), "Paired F"),
    ]:
        assert expected in typeset(table, "pdflatex", "a4paper", tmp_path)


def test_only_a_rate_is_shown_in_per_cent():
    lengths = pd.DataFrame({"method": "A", "length": [7.97, 7.99], "hit_rate": 0.5})
    assert shown(tables.by_method(summarise(lengths, "method", "length"))) == {
        "A": ["7.98 (0.010)"]
    }
    rates = tables.by_method(summarise(lengths, "method", "hit_rate"))
    assert rates["mean"].iloc[0, 0] == 50


def test_a_cell_shows_that_fits_failed():
    data = made_results(20).query("problem == 'wide'")
    lost = data.eval("method == 'QDA' and (n == 60 or n == 30 and replication > 1)")
    data.loc[lost, ["test_rate", "status"]] = np.nan, "failed"
    for summary in (
        summarise(data, ["n", "method"]),
        paired_differences(data, "n", "NN"),
    ):
        table = tables.by_method(summary)
        whole, most, all_of_them = shown(table)["QDA"]
        assert "failed" not in whole + "".join(shown(table)["LDA"])
        assert re.fullmatch(r"−?[\d.]+ \[19 failed\]", most)
        assert all_of_them == "[20 failed]"
        assert "19 failed" in tables.latex(table)
