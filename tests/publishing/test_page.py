import numpy as np
import pandas as pd
import pytest

from twogroup.publishing import page


@pytest.fixture
def shown(monkeypatch):
    bundles = []
    monkeypatch.setattr(page, "display", lambda data, **_: bundles.append(data))
    return bundles


def lines(shown):
    return shown.pop()["text/markdown"].splitlines()


def test_a_named_index_leads_and_a_row_count_is_dropped(shown):
    frame = pd.DataFrame({"method": ["LDA"], "n": [30], "rate": [0.8527]})
    expected = ["| method | n | rate |", "| :-- | --: | --: |", "| LDA | 30 | 85.3% |"]
    for same in (frame, frame.set_index(["method", "n"])):
        page.table(same, "{:.1%}")
        assert lines(shown) == expected


def test_formats_by_column_leave_gaps_empty_and_join_headings(shown):
    frame = pd.DataFrame({("F", "test"): [1.234, np.nan], ("p", ""): [0.5, 2.0]})
    page.table(frame, {("F", "test"): "{:.1f}"})
    assert lines(shown) == [
        "| F, test | p |",
        "| --: | --: |",
        "| 1.2 | 0.5 |",
        "|  | 2 |",
    ]


@pytest.mark.parametrize("text", ["85.3% ± 0.2", "< 0.001", "−1.2 (0.3)", "[1, 2]"])
def test_numbers_written_as_text_align_right(shown, text):
    page.table(pd.DataFrame({"a": [text]}))
    assert lines(shown)[1] == "| --: |"


def test_the_best_of_a_row_is_bold_and_so_is_what_rounds_to_it(shown):
    frame = pd.DataFrame({"id": ["x"], "a": [1.04], "b": [1.01], "c": [0.5]})
    page.table(frame, "{:.1f}", caption="Rates.", best="max")
    assert lines(shown) == [
        "**Table.** Rates. Bold marks each row's highest.",
        "",
        "| id | a | b | c |",
        "| :-- | --: | --: | --: |",
        "| x | **1.0** | **1.0** | 0.5 |",
    ]


def test_a_whole_number_may_be_the_best(shown):
    page.table(pd.DataFrame({"n": [5, 7], "x": [6.5, 1.0]}), "{:.1f}", best="max")
    assert lines(shown)[-2:] == ["| 5 | **6.5** |", "| **7** | 1.0 |"]


def test_standard_errors_and_gaps_do_not_compete(shown):
    columns = pd.MultiIndex.from_product([["mean", "mean_se"], ["A", "B", "C"]])
    frame = pd.DataFrame([[2, 3, np.nan, 0.2, 0.1, np.nan]], columns=columns)
    page.table(frame, best="min")
    assert lines(shown)[-1] == "| **2** (0.2) | 3 (0.1) |  |"


@pytest.mark.parametrize("options", [{"best": "high"}, {"name": "tab-x"}])
def test_a_table_refuses_what_it_cannot_honour(options):
    with pytest.raises(ValueError, match=r"best must be|needs a caption"):
        page.table(pd.DataFrame({"a": [1]}), **options)


def test_outside_the_build_a_quoted_value_shows_nothing(shown):
    page.quote(bayes="85.3%")
    assert shown == []


def test_only_a_false_check_shows(shown):
    page.check(np.True_, "Kept quiet.")
    page.check(np.False_, "Said aloud.")
    assert [bundle["text/plain"].endswith("Said aloud.") for bundle in shown] == [True]


def test_outside_the_build_a_download_is_saved_beside_the_cache(
    shown, monkeypatch, tmp_path
):
    monkeypatch.setattr(page, "CACHE", tmp_path / "results")
    page.download(pd.DataFrame({"id": ["P1"], "low": [1]}).set_index("id"), "a.csv")
    assert (tmp_path / "downloads/a.csv").read_text() == "id,low\nP1,1\n"
    assert str(tmp_path / "downloads/a.csv") in lines(shown)[0]


@pytest.mark.parametrize("name", ["../a.csv", "index.html", 'a".csv'])
def test_a_download_has_a_plain_name(name):
    with pytest.raises(ValueError, match="plain file name"):
        page.download(pd.DataFrame(), name)
