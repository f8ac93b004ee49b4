"""Imports point one way: from publishing to the studies, and on to the library."""

import ast
import graphlib
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import twogroup

PACKAGE = Path(twogroup.__file__).parent
# A part may import from its own files and from the layers above it here.
LAYERS = [
    {"arrays", "checks", "defaults"},
    {"kernels"},
    {"sources"},
    {"classifiers"},
    {"simulation"},
    {"analysis"},
    {"plots", "tables"},
    {"comparing"},
    {"studies"},
    {"publishing"},
    {"cli"},
    {"__main__"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}
FACES = {"__init__", "plots.__init__", "tables.__init__"}
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): path
    for path in sorted(PACKAGE.rglob("*.py"))
}


def part(module):
    return module.partition(".")[0]


def imports(module, lazy=True):
    """Return the dotted names within the package that `module` imports, anywhere."""
    names = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text())):
        if isinstance(node, ast.Import) and (lazy or not node.is_lazy):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and (lazy or not node.is_lazy):
            package = ".".join(["twogroup", *module.split(".")[:-1]])
            home = resolve_name("." * node.level + (node.module or ""), package)
            names |= {home, *(f"{home}.{alias.name}" for alias in node.names)}
    return {name.partition(".")[2] for name in names if name.startswith("twogroup.")}


@pytest.mark.parametrize("module", sorted(MODULES.keys() - FACES))
def test_a_module_imports_only_from_upstream(module):
    assert part(module) in DEPTH, "Give the new part its place in LAYERS."
    # A name of the package's face may lead anywhere, so the library takes none.
    depths = {DEPTH.get(part(name), DEPTH["studies"]) for name in imports(module)}
    assert max(depths, default=0) <= DEPTH[part(module)]


@pytest.mark.parametrize("face", sorted(FACES))
def test_a_face_loads_no_other_wing_until_it_is_asked(face):
    eager = {DEPTH[part(name)] for name in imports(face, lazy=False)}
    assert max(eager) <= DEPTH.get(part(face), 0)


def test_a_users_own_study_loads_nothing_of_the_other_wings():
    script = """
import sys, matplotlib.pyplot as plt, twogroup as t
from twogroup import plots, tables
study = t.Study(
    factors={"n": [20, 40]}, n_train="n", n_test=9,
    methods={"LDA": t.LinearDiscriminant()},
    population=t.Population(t.Normal([0], [[1]]), t.Normal([1], [[1]])),
)
summary = t.summarise(t.run(study, 3), ["n", "method"])
plots.curves(plt.gca(), summary, "n"), tables.latex(tables.by_method(summary))
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "twogroup.tables.tex" in loaded
    wings = "twogroup.studies", "twogroup.publishing"
    assert [name for name in loaded if name.startswith(wings)] == []


def test_the_top_of_the_package_is_tidy():
    assert len([*PACKAGE.glob("*.py")]) <= 6


def test_the_analysis_needs_only_a_table():
    used = {part(n) for m in MODULES if part(m) == "analysis" for n in imports(m)}
    assert used - LAYERS[0] == {"analysis"}


def test_no_imports_form_a_cycle():
    graph = {module: imports(module) & MODULES.keys() for module in MODULES}
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert order.index("sources.base") < order.index("simulation.runner")


def test_every_public_name_loads_and_is_documented():
    assert {"run", "Study", "anova", "duncan", "NeuralNetwork"} <= set(twogroup.__all__)
    assert [n for n in twogroup.__all__ if not getattr(twogroup, n).__doc__] == []
