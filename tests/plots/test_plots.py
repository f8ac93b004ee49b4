"""What the figures draw, read back from their artists."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pytest

from made_results import CELL, made_results
from twogroup import paired_differences, plots, summarise

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def ax(monkeypatch):
    plt.switch_backend("agg")
    monkeypatch.setattr("twogroup.plots._others", {})
    yield plt.subplots(layout="constrained")[1]
    plt.close("all")


def drawn(ax):
    return {bars.get_label(): bars.lines[0].get_xydata() for bars in ax.containers}


def test_any_number_of_methods_differ_and_keep_their_looks(ax):
    methods = [*plots.COLORS, *(f"Mine {k}" for k in range(100))]
    looks = [plots.look(method) for method in methods]
    own = [(look["color"], look["marker"]) for look in looks[len(plots.COLORS) :]]
    assert len(set(own)) == 100
    assert len({color for color, _ in own[:7]} - set(plots.COLORS.values())) == 7
    assert len({marker for _, marker in own[:8]}) == 8
    assert [plots.look(method) for method in methods[::-1]] == looks[::-1]
    for look in looks:
        ax.plot([0], **look)


def test_boundaries_differ_without_markers(ax):
    for k in range(16):
        plots.boundary(ax, lambda X: X[:, 0] - 0.5, f"Mine {k}")
    styles = {(str(c.get_edgecolor()), str(c.get_linestyle())) for c in ax.collections}
    assert len(styles) == 16


def test_labels_are_printed_as_written(ax):
    methods = ["_private", "$5 or $10", r"$\nonsense$"]
    data = made_results(methods=methods).replace({"wide": "$1 to $2"})
    plots.curves(ax, summarise(data, ["problem", "method"]), "problem")
    plots.legend(ax.figure)
    with plt.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg := io.StringIO(), format="svg")
    assert all(f"{text}</text>" in svg.getvalue() for text in [*methods, "$1 to $2"])


def test_a_legend_of_long_names_stays_inside_the_figure(ax):
    for k in range(8):
        ax.plot([0], **plots.look(f"A gradient boosting machine {k}"))
    plots.legend(ax.figure)
    [legend] = ax.figure.legends
    assert legend.get_window_extent().width <= ax.figure.bbox.width


@pytest.mark.parametrize(("response", "scale"), [("test_rate", 100), ("test_cost", 1)])
def test_only_rates_are_in_per_cent_and_numbers_are_in_order(ax, response, scale):
    data = made_results().assign(test_cost=lambda d: d.n * (d.method == "NN"))
    plots.curves(ax, summarise(data, [*CELL, "method"], response).loc["wide"], "n")
    means = data.query("problem == 'wide' and method == 'NN'").groupby("n")[response]
    np.testing.assert_allclose(drawn(ax)["NN"], (scale * means.mean()).reset_index())


def test_text_levels_keep_their_order_and_the_bayes_line_meets_them(ax):
    gaps = paired_differences(made_results(), "problem", "LDA")
    plots.curves(ax, gaps, "problem")
    plots.bayes_line(ax, [0.9, 0.8], ["narrow", "wide"])
    assert [label.get_text() for label in ax.get_xticklabels()] == ["wide", "narrow"]
    assert ax.lines[-1].get_xydata().tolist() == [[1, 90], [0, 80]]
    bar = ax.containers[0].lines[2][0].get_segments()[0][:, 1]
    np.testing.assert_allclose(bar, 100 * gaps.loc[("wide", "QDA"), ["low", "high"]])


@pytest.mark.parametrize(
    ("column", "label"),
    [
        ("train_rate", "Training rate (%)"),
        ("test_brier", "Test brier"),
        ("bayes_rate", "Bayes rate (%)"),
        ("height", "Height"),
    ],
)
def test_an_axis_is_named_for_its_column(column, label):
    assert plots.axis_label(column) == label


def test_repeated_rows_are_refused(ax):
    data = made_results()
    with pytest.raises(ValueError, match="repeated: n=90, method=LDA"):
        plots.curves(ax, summarise(data, [*CELL, "method"]), "n")


def test_panels_follow_the_levels_and_the_metric(ax):
    data = made_results().rename(columns={"problem": "distribution", "n": "dispersion"})
    data = data.assign(shift=1, test_auc=data.test_rate.mask(data.method == "NN"))
    bayes = data.groupby(["distribution", "shift", "dispersion"]).test_rate.max()
    top, bottom = plots.huarng_panels(data, bayes, metric="auc").axes
    assert bottom.get_title() == "narrow, MEAN = 1"
    assert top.get_ylabel() == "Test auc"
    assert top.get_legend_handles_labels()[1] == ["LDA", "QDA"]
    assert (
        "Bayes"
        in plots.huarng_panels(data, bayes).axes[0].get_legend_handles_labels()[1]
    )
    assert len(plots.patuwo_panels(made_results()).axes) == 4


def test_a_plain_line_takes_a_groups_colour():
    with plt.rc_context():
        plots.use_style()
        second, first, *_ = plt.rcParams["axes.prop_cycle"].by_key()["color"]
    assert (first, second) == plots.GROUP_COLORS
