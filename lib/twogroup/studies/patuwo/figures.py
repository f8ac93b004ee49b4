"""The figure of Patuwo's experiments, and the explorer of one fit at a time."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import Any

import contourpy
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.path import Path
from sklearn.base import clone

from twogroup import BayesRule, NeuralNetwork, plots, summarise
from twogroup.arrays import Floats
from twogroup.defaults import SEED
from twogroup.simulation.trials import Trial, draw
from twogroup.studies.interactive import Explorer
from . import ARCHITECTURE, COMPARISON


def patuwo_panels(
    results: pd.DataFrame,
    bayes: Mapping[str, float] | None = None,
    metric: str = "rate",
) -> Figure:
    """Plot means against n: a column per problem, training above and test below.

    The `results` have the factors ``problem`` and ``n``, and the columns drawn are
    ``train_<metric>`` and ``test_<metric>``. `bayes` gives each problem's Bayes rate.
    It bounds only the hit rate, and is drawn only there.
    """
    responses = [f"train_{metric}", f"test_{metric}"]
    means = [summarise(results, ["problem", "n", "method"], r) for r in responses]
    problems = results["problem"].unique()
    figure = plt.figure(figsize=(plots.WIDTH, 5.3), layout="constrained")
    axes = figure.subplots(2, len(problems), sharex=True, sharey="col", squeeze=False)
    for row, response, summary in zip(axes, responses, means, strict=True):
        for ax, problem in zip(row, problems, strict=True):
            plots.curves(ax, summary.loc[[problem]], "n", log=True)
            if bayes is not None and metric == "rate":
                plots.bayes_line(ax, bayes[problem])
        row[0].set_ylabel(plots.axis_label(response))
    for top, bottom, problem in zip(*axes, problems, strict=True):
        top.set_title(plots.as_written(problem))
        bottom.set_xlabel("Training rows, $n$")
    plots.legend(figure)
    return figure


DECAYS = (0.0, 0.01, 0.1)
STEPS = 100  # Of the grid on which a boundary is traced, along each side.
GROUPS = ["Group 1", "Group 2"]


def fits(samples: int = 3, seed: int = SEED) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Fit every method to the first few samples of each cell of Patuwo's studies.

    The network is fitted with each number of hidden nodes, and each of three decays.

    Returns
    -------
    fitted : DataFrame
        A row per fit, those of the Bayes rule included, with its ``train_rate`` and
        ``test_rate``. ``line_x`` and ``line_y`` trace its boundary, and ``region_x``
        and ``region_y`` go round all that it gives to group 2.
    points : DataFrame
        The training rows: ``x``, ``y`` and ``group``.
    """
    fitted, points = [], []
    for cell in COMPARISON.cells():
        for number, trial in enumerate(draw(cell, seed, range(1, samples + 1)), 1):
            levels, (X, t) = cell.levels | {"replication": number}, trial.train
            rows = pd.DataFrame(levels | {"x": X[:, 0], "y": X[:, 1]})
            points.append(rows.assign(group=np.take(GROUPS, t.astype(int))))
            for settings, model in _models(trial):
                model.fit(X, t)
                right = (model.decision_function(trial.X) > 0) == trial.t
                train, test = np.split(right, [trial.n_train])
                rates = {"train_rate": train.mean(), "test_rate": test.mean()}
                shapes = trace(model.decision_function, _frame(X))
                fitted.append(levels | settings | rates | shapes)
    table = pd.DataFrame(fitted).astype({"hidden": "Int64"})
    return table, pd.concat(points, ignore_index=True)


def _models(trial: Trial) -> Iterator[tuple[dict[str, Any], Any]]:
    """Give the networks, seeded as the studies seed them, and then the other rules."""
    for network, decay in product(ARCHITECTURE.methods.values(), DECAYS):
        yield (
            {"method": "NN", "hidden": network.hidden, "decay": decay},
            clone(network).set_params(decay=decay, random_state=trial.method_seed),
        )
    for method, model in COMPARISON.methods.items():
        if not isinstance(model, NeuralNetwork):
            yield {"method": method}, clone(model)
    yield {"method": "Bayes"}, BayesRule().set_params(population=trial.source)


def _frame(X: Floats) -> Floats:
    """Give the lower and upper corners of a plot. Positive variables start at zero."""
    margin = 0.06 * np.ptp(X, axis=0)
    low = X.min(axis=0) - margin
    return np.array([low.clip(0) if (X > 0).all() else low, X.max(axis=0) + margin])


def trace(score: Callable[[Floats], Floats], frame: Floats) -> dict[str, list]:
    """Give the line on which `score` is zero, and the region where it is positive."""
    axes = np.linspace(frame[0], frame[1], STEPS)
    mesh = np.stack(np.meshgrid(*axes.T), axis=-1)
    scores = np.clip(score(mesh.reshape(-1, 2)), -1e6, 1e6) - 1e-12
    contours: Any = contourpy.contour_generator(z=scores.reshape(STEPS, STEPS))

    def thinned(steps: Floats) -> list[list[float]]:
        path = Path(steps).cleaned(simplify=True)
        kept = np.asarray(path.vertices)[:-1]  # The last only marks the end.
        return (frame[0] + kept * (axes[1] - axes[0])).round(2).tolist()

    # A gap lifts the pen between one piece of the line and the next.
    line = [p for piece in contours.lines(0) for p in [*thinned(piece), [None, None]]]
    rings = [
        thinned(ring)
        for outline, starts in zip(*contours.filled(0, np.inf), strict=True)
        for ring in np.split(outline, starts[1:-1])
    ]
    # Going back to one point after each ring joins them all, and adds no area.
    region = [p for ring in rings for p in [*ring, rings[0][0]]]
    paths: dict[str, list] = {"line": line, "region": region}
    return {
        f"{name}_{axis}": [point[k] for point in path]
        for name, path in paths.items()
        for k, axis in enumerate("xy")
    }


def overfitting(fitted: pd.DataFrame, points: pd.DataFrame) -> Explorer:
    """Show a fit's boundary over the Bayes boundary, with its sample and its rates.

    The two tables come from `fits`.
    """
    own = fitted[fitted["method"] != "Bayes"].assign(n_test=COMPARISON.n_test)
    bayes = fitted[fitted["method"] == "Bayes"].drop(columns="method")
    sample = ["problem", "n", "replication"]
    frames = points.groupby(sample)[["x", "y"]].apply(
        lambda rows: pd.DataFrame(_frame(rows.to_numpy()), columns=["x", "y"])
    )
    return Explorer._designed(
        "overfitting",
        {
            "fit": own,
            "bayes": bayes,
            "points": points.round(2),
            "groups": pd.DataFrame({"group": GROUPS}),
            "frame": frames.reset_index(sample).round(2),
        },
        [*sample, "method", "hidden", "decay"],
        groups=GROUPS,
        region_color=plots.GROUP_COLORS[1],
    )
