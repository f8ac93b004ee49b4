"""What the interactive figures hold, against the studies that they show."""

import io
import json

import altair as alt
import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from matplotlib.path import Path

import twogroup
from scratch_book import ROOT
from twogroup import claims, interactive, plots, studies
from twogroup.publishing import embed
from twogroup.studies.patuwo.figures import trace

CELL = ["distribution", "shift", "dispersion"]
SQUARE = np.array([[-3.0, -3.0], [3.0, 3.0]])


@pytest.fixture(scope="module")
def crossing(tmp_path_factory):
    return {"replications": 5, "n_jobs": 1, "cache": tmp_path_factory.mktemp("cache")}


@pytest.fixture(scope="module")
def referee(crossing):
    return interactive.referee(*studies.multiverse_with_means("huarng", **crossing))


@pytest.fixture(scope="module")
def overfitting():
    return interactive.overfitting(*interactive.fits(samples=1, seed=7))


@pytest.fixture(scope="module")
def evidence():
    return {
        "huarng": twogroup.run("huarng", 20, n_jobs=1),
        "comparison": twogroup.run("comparison", 2, n_jobs=1, metrics=["auc", "brier"]),
    }


@pytest.fixture(scope="module")
def settings(evidence):
    return interactive.settings(evidence)


@pytest.fixture(params=["referee", "overfitting", "settings"])
def explorer(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    "chosen",
    [
        {},
        *studies.huarng.BEST_FITS.values(),
        {
            "lognormal": "exp",
            "osd": "msd",
            "starts": 1,
            "scoring": "network on training",
        },
    ],
)
def test_the_referee_sees_the_means_of_that_readings_own_run(referee, crossing, chosen):
    results = studies.evidence(studies.reading("huarng", **chosen), **crossing)[
        "huarng"
    ]
    expected = 100 * results.groupby([*CELL, "method"]).test_rate.mean()
    shown = referee.select("means", **chosen).set_index([*CELL, "method"]).rate
    np.testing.assert_allclose(shown.sort_index(), expected, atol=0.051)
    assert len(referee.select("outcomes", **chosen)) == 1


@pytest.mark.parametrize("choice", studies.huarng.CHOICES)
def test_the_menus_use_words_open_with_ours_and_mark_the_probes(referee, choice):
    changes, words = studies.huarng.CHOICES[choice], referee.controls[choice]["options"]
    assert set(words) == set(changes) and next(iter(words)) == next(iter(changes))
    assert not {"exp", "sd", "bounded", "msd", "ours"} & {
        word.lower() for text in words.values() for word in text.split()
    }
    for option, change in changes.items():
        assert words[option].endswith("(probe)") == bool(change and change.probe)


def test_the_fits_are_those_of_the_comparison(overfitting):
    keys, rates = ["problem", "n", "method"], ["train_rate", "test_rate"]
    expected = twogroup.run("comparison", 1, seed=7, n_jobs=1).set_index(keys)[rates]
    fits = overfitting.tables["fit"]
    fits = fits[(fits.method != "NN") | ((fits.hidden == 3) & (fits.decay == 0))]
    np.testing.assert_allclose(
        fits.set_index(keys)[rates].loc[expected.index], expected
    )


def rings(X):
    """Positive between the radii 1 and 2, less a second hole; and in two corners."""
    radius, hole = np.hypot(*X.T), np.hypot(X[:, 0] - 1.5, X[:, 1]) - 0.3
    ring = np.minimum(np.minimum(radius - 1, 2 - radius), hole)
    return np.maximum(ring, np.abs(X.sum(axis=1)) - 5)


def test_a_traced_region_has_its_islands_and_holes():
    traced = trace(rings, SQUARE)
    region = Path(np.column_stack([traced["region_x"], traced["region_y"]]))
    X = np.random.default_rng(0).uniform(*SQUARE, (5000, 2))
    X = X[np.abs(rings(X)) > 0.04]
    np.testing.assert_array_equal(region.contains_points(X), rings(X) > 0)
    line = np.array([traced["line_x"], traced["line_y"]], dtype=float).T
    assert np.isnan(line[:, 0]).sum() == 5
    assert np.nanmax(np.abs(rings(line))) < 0.02


def test_a_rule_with_no_boundary_has_no_line():
    assert trace(lambda X: np.ones(len(X)), SQUARE)["line_x"] == []
    assert trace(lambda X: np.zeros(len(X)), SQUARE)["region_x"] == []


@pytest.mark.parametrize("part", ["train", "test"])
def test_a_setting_has_the_standings_of_its_study(settings, evidence, part):
    cell = {"problem": "normal", "shift": 0.5, "dispersion": 1}
    shown = settings.select("standings", study="huarng", part=part, **cell)
    assert len(shown) == 5 and shown["mean"].is_monotonic_decreasing
    for row in shown.itertuples():
        own = claims.standings(evidence["huarng"], CELL, row.method, f"{part}_rate")
        own = own.loc[tuple(cell.values())]
        assert (row.outcome, row.rival) == (own.outcome, own.rival)
        assert row.low == pytest.approx(own.low, abs=0.0051)
    best = settings.select("best", study="huarng", part=part, **cell).squeeze()
    assert best.method == shown.method.iloc[0]
    assert best.outcome == ("win" if part == "train" else "tie")


def test_beyond_the_papers_a_tie_is_called_undecided(evidence):
    same = dict.fromkeys(["huarng", "today"], evidence["huarng"])
    table = interactive.settings(same).tables["standings"]
    paper, today = (table[table.study == study] for study in same)
    tied = (paper.outcome == "tie").to_numpy()
    assert tied.any() and (today.outcome == "undecided").tolist() == tied.tolist()


def test_the_papers_cells_are_found_in_a_table_of_settings(evidence):
    """As in today.csv, where cells and methods differ in their replications."""
    huarng = evidence["huarng"].query("replication <= 10 or dispersion == 4")
    huarng = huarng.query("replication <= 5 or method in ['NN', 'QDA']")
    today = pd.concat([evidence["comparison"], huarng], ignore_index=True)
    today = today.replace({"method": {"LDA": "Bayes"}})
    setting = today["sample"].str.partition("#")[0].factorize()[0]
    labels = pd.DataFrame({"paper": "Either", "new": False, "setting": setting})
    today = labels.join(today.drop(columns=[*CELL, "problem", "n"]))
    explorer = interactive.settings(evidence | {"today": today})
    assert list(explorer.controls) == list(interactive.settings(evidence).controls)

    cell = {"problem": "lognormal", "shift": 1, "dispersion": 4}
    shown = explorer.select("standings", study="today", **cell).set_index("method")
    rows = huarng.query(
        "distribution == 'lognormal' and shift == 1 and dispersion == 4"
    )
    rates = 100 * rows.pivot_table("test_rate", "replication", "method")
    rates = rates.drop(columns="LDA")
    assert shown["mean"].to_dict() == pytest.approx(rates.mean().to_dict(), abs=1e-4)
    for method, row in shown.iterrows():
        paired = (rates[method] - rates[row.rival]).mean()
        assert row.lead == pytest.approx(paired, abs=1e-4)
    assert len(explorer.select("best", study="today", problem="equal", n=60)) == 1


def test_a_measure_is_offered_for_the_studies_that_have_it(settings, evidence):
    assert settings.select("best", study="huarng", measure="auc").empty
    shown = settings.select("best", study="comparison", measure="auc")
    rows = evidence["comparison"].query("problem == 'equal' and n == 30")
    best = 100 * rows.groupby("method").test_auc.mean().max()
    assert shown["mean"].item() == pytest.approx(best, abs=0.0051)


def test_the_least_brier_score_wins_among_the_methods_that_have_one(settings, evidence):
    shown = settings.select("standings", study="comparison", measure="brier")
    rows = evidence["comparison"].query("problem == 'equal' and n == 30")
    scores = rows.groupby("method").test_brier.mean().dropna().sort_values()
    assert "MSD" not in scores and shown.method.tolist() == scores.index.tolist()
    np.testing.assert_allclose(shown["mean"], 100 * (1 - scores), atol=0.0051)


def test_the_charts_are_valid_and_draw_only_from_the_tables(explorer):
    plain = json.loads(json.dumps(explorer.to_dict(), allow_nan=False))
    for spec in (s for panel in plain["panels"] for s in panel.get("charts", [])):
        alt.LayerChart.validate(spec)
        sources = [part["data"] for part in (spec, *spec["layer"]) if "data" in part]
        assert {source["name"] for source in sources} <= set(plain["tables"])


def test_every_preset_was_run(explorer):
    for options in explorer.presets.values():
        assert len(explorer.select(next(iter(explorer.tables)), **options))


def test_the_still_shows_the_network_in_its_colour(explorer):
    pixels = (255 * imread(io.BytesIO(explorer.still()))[..., :3]).round()
    colour = list(bytes.fromhex(plots.COLORS["NN"][1:]))
    assert (pixels == colour).all(axis=-1).sum() > 100


def test_a_notebook_gets_a_still_and_writes_nothing(settings, monkeypatch, tmp_path):
    shown = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(embed, "display", lambda data, **_: shown.append(data))
    embed.show(settings, "settings")
    assert set(shown[0]) == {"image/png", "text/plain"} and not [*tmp_path.iterdir()]
    with pytest.raises(ValueError, match="lower-case letters"):
        embed.show(settings, "my figure")


def test_the_stylesheet_has_the_verdicts_colours():
    css = (ROOT / "book/_static/explorer.css").read_text().upper()
    assert [color for color in plots.VERDICT_COLORS.values() if color not in css] == []
