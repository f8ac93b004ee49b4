"""A student may change a theory chapter's parameters, or delete its solutions."""

import ast
import math
import os
import random
import sys
from itertools import product
from types import ModuleType

import jupytext
import matplotlib.pyplot as plt
import numpy as np
import pytest

from scratch_book import ROOT
from twogroup import NeuralNetwork, plots
from twogroup.publishing import page

# TWOGROUP_DRAWS=40 makes a long sweep.
DRAWS = int(os.environ.get("TWOGROUP_DRAWS", 2))


class Student(random.Random):
    """Chooses values over their whole range, and often at its ends."""

    def number(self, low, high):
        inside = math.exp(self.uniform(math.log(low), math.log(high)))
        return self.choices([low, high, round(inside, 3)], [2, 1, 7])[0]

    def count(self, low, high):
        return round(self.number(low, high))

    def some(self, choose, low, high):
        """Give up to three different values, in rising order."""
        return sorted({choose(low, high) for _ in range(self.randint(1, 3))})

    def point(self, reach):
        return [self.choice([-1, 1]) * self.number(0.1, reach) for _ in range(2)]


# What each chapter allows. Where it sets no upper limit, ours keeps the test short.
VALUES = {
    "bayes-rule": lambda student: {
        "mean_2": student.number(0.1, 6),
        "n": student.count(200, 50_000),
        "rare_prior": student.number(0.01, 0.99),
        "cost_1": student.number(0.01, 100),
        "cost_2": student.number(0.01, 100),
    },
    "normal-groups": lambda student: {
        "mean_2": student.point(20),
        "sizes": student.some(student.count, 8, 500),
        "replications": student.count(2, 10),
    },
    "populations": lambda student: {
        "mean_levels": student.some(student.number, 0.1, 3),
        "lambda_levels": student.some(student.number, 0.25, 16),
        "n_counted": student.count(200, 20_000),
    },
    "logit-and-neighbours": lambda student: {
        "n_train": (n_train := student.count(20, 2000)),
        "k": student.count(1, min(99, n_train - 1)),
        "n_efron": student.count(20, 500),
        "replications": student.count(2, 5),
    },
    "linear-programming": lambda student: {
        "n_train": student.count(12, 1000),
        "origins": [student.point(100) for _ in range(student.randint(1, 4))],
        "prices": [
            (min(1000, beta * student.number(1.1, 100)), beta)
            for beta in student.some(student.number, 0.1, 900)
        ],
    },
    "network": lambda student: {
        "n_train": student.count(20, 1000),
        "hidden": student.count(1, 10),
        "most_hidden": student.count(1, 20),
        "replications": student.count(2, 5),
    },
    "tuning": lambda student: {
        "n_train": student.count(30, 300),
        "decay": student.number(0.001, 1),
        "shrinkage": student.choice([0, student.random(), 1]),
        "folds": student.count(2, 15),
        "rare_prior": student.number(0.02, 0.5),
        "replications": student.count(2, 5),
    },
    "reading-a-simulation": lambda student: {
        "few": (few := student.count(3, 12)),
        "replications": student.count(20 * few, 300),
        "mean_level": student.number(0.1, 1.5),
        "n_test": student.count(50, 5000),
    },
    "use-it-yourself": lambda student: {
        "replications": student.count(2, 4),
        "hidden": student.count(1, 20),
        "useless": sorted(student.sample(range(26), student.randint(1, 3))),
        "rare_prior": student.number(0.05, 0.95),
        "miss_cost": student.number(0.01, 100),
    },
}


def values_for(name, seed):
    return VALUES[name](Student(f"{name} {seed}")) | {"seed": seed}


def tagged(cell, tag):
    return tag in cell.metadata.get("tags", [])


def cells_of(name):
    text = (ROOT / "book" / f"{name}.md").read_text()
    return jupytext.reads(text, "md:myst").cells


def code_of(name):
    """Return a chapter's code, but for its explorer, which follows no parameter."""
    code = [cell for cell in cells_of(name) if cell.cell_type == "code"]
    return [cell for cell in code if not tagged(cell, "explorer")]


def show():
    """Close the figure, having checked that its axes hold all that it draws."""
    figure = plt.gcf()
    plt.close("all")
    for ax in figure.axes:
        drawn = ax.dataLim.get_points()
        low, high = np.sort(ax.viewLim.get_points(), axis=0)
        slack = 1e-6 * (high - low)
        outside = (drawn < low - slack) | (drawn > high + slack)
        assert not outside[np.isfinite(drawn)].any(), "The axes cut off data."


def execute(cells, changes, monkeypatch):
    """Run the cells, each solution on a copy of the names so that it leaves none."""
    main = ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", main)
    monkeypatch.setattr(page, "display", lambda *_, **__: None)
    monkeypatch.setattr(plt, "show", show)
    monkeypatch.setattr(plots, "_others", {})
    plt.switch_backend("agg")
    with plt.rc_context():
        for number, cell in enumerate(cells):
            names = dict(vars(main)) if tagged(cell, "solution") else vars(main)
            exec(compile(cell.source, f"<cell {number}>", "exec"), names)
            if tagged(cell, "parameters"):
                names |= changes
    return vars(main)


@pytest.mark.parametrize("seed", range(DRAWS))
@pytest.mark.parametrize("name", VALUES)
def test_a_chapter_runs_with_other_values(name, seed, monkeypatch):
    print(changes := values_for(name, seed))
    names = execute(code_of(name), changes, monkeypatch)
    assert {key: names[key] for key in changes} == changes, "A cell overwrote one."


def test_axes_that_cut_off_data_are_found():
    plt.switch_backend("agg")
    plt.scatter([0, 2], [0, 1])
    plt.xlim(-1, 1)
    with pytest.raises(AssertionError, match="cut off"):
        show()


@pytest.mark.parametrize("name", VALUES)
def test_a_value_out_of_range_is_refused_by_name(name, monkeypatch):
    values = values_for(name, 0)
    for key in values.keys() - {"seed"}:
        wrong = np.full_like(values[key], 0 if key == "mean_2" else -1000).tolist()
        with pytest.raises(ValueError, match=key):
            execute(code_of(name)[:2], {key: wrong}, monkeypatch)


def code_through(name, text):
    """Return a chapter's cells, as far as the first that holds `text`."""
    cells = code_of(name)
    return cells[: 1 + next(i for i, cell in enumerate(cells) if text in cell.source)]


@pytest.mark.parametrize(
    ("name", "check"),
    [("network", "allclose(bfgs("), ("logit-and-neighbours", "allclose(theta, fitted")],
)
def test_a_chapters_optimiser_follows_the_library(name, check, monkeypatch):
    cells = code_through(name, check)
    for n_train, seed in product([20, 21, 30, 251], range(5 * DRAWS)):
        execute(cells, {"n_train": n_train, "seed": seed}, monkeypatch)


def test_the_chapters_bfgs_resets_an_old_estimate_as_the_library_does(monkeypatch):
    names = execute(code_through("network", "def bfgs"), {}, monkeypatch)
    iterations = 2 * names["m"] + 10
    network = NeuralNetwork(names["hidden"], n_starts=1, max_iter=iterations)
    network.fit(names["X"], names["t"])
    assert np.allclose(names["bfgs"](names["start"], iterations), network.weights_)


@pytest.mark.parametrize("name", VALUES)
def test_every_parameter_comes_first_and_is_used_and_changed(name):
    first, *rest = code_of(name)
    assert tagged(first, "parameters")
    exec(first.source, {}, defaults := {})
    changed = set(values_for(name, 0))
    assert changed == set(defaults)
    nodes = ast.walk(ast.parse("\n".join(cell.source for cell in rest)))
    assert changed <= {node.id for node in nodes if isinstance(node, ast.Name)}


@pytest.mark.parametrize("name", VALUES)
def test_every_exercise_has_a_solution_in_prose_and_then_code(name):
    cells = cells_of(name)
    solved = [i for i, cell in enumerate(cells) if tagged(cell, "solution")]
    exercises = sum(cell.source.count("{admonition} Exercise") for cell in cells)
    assert len(solved) == exercises > 0
    for i in solved:
        assert "{admonition} Solution\n:class: solution\n" in cells[i - 1].source
        assert not any(line.startswith("#") for line in cells[i].source.splitlines())


def test_a_cell_that_needs_a_solution_is_found(monkeypatch):
    cell = "```{{code-cell}} ipython3\n:tags: [{}]\n{}\n```\n"
    text = cell.format("solution", "answer = 1") + cell.format("", "answer + 1")
    with pytest.raises(NameError, match="answer"):
        execute(jupytext.reads(text, "md:myst").cells, {}, monkeypatch)
