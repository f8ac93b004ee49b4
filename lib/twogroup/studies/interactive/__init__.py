"""Interactive figures: tables that were computed beforehand, and a design for each.

A design is a YAML file in designs/, with the figure's words and its Vega-Lite charts.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import read_text
from string import Template
from typing import Any, Self

import pandas as pd
import vl_convert
import yaml

from twogroup import plots
lazy from twogroup.studies.huarng.figures import referee
lazy from twogroup.studies.patuwo.figures import fits, overfitting
lazy from .lookup import settings

__all__ = ["Explorer", "fits", "overfitting", "referee", "settings"]

STILL_WIDTH = 620  # Pixels.
# Matplotlib's markers, as Vega names or draws them.
SHAPES = {
    "o": "circle",
    "s": "square",
    "v": "triangle-down",
    "^": "triangle-up",
    "P": "cross",
    "D": "diamond",
    "X": "M-1-.5L-.5-1 0-.5 .5-1 1-.5 .5 0 1 .5 .5 1 0 .5-.5 1-1 .5-.5 0Z",
}


@dataclass(frozen=True)
class Explorer:
    """An interactive figure. Its controls select rows, and its panels show them.

    Parameters
    ----------
    description : str
        What the charts show, for a reader who cannot see them.
    controls : dict
        For each column that selects, a dict of its ``label``, its ``options`` with
        their words, and any HTML as ``help``. A row that leaves such a column empty
        holds for every option.
    presets : dict
        Named sets of options. The figure opens with the first, and a control that a
        set leaves out takes its first option.
    tables : dict
        DataFrames by name. The first lists the combinations that were run.
    panels : list of dict
        From top to bottom. One has Vega-Lite ``charts`` to set side by side, which take
        their rows from the tables by name. Or it has a ``template`` of HTML, in which
        ``{column}`` or ``{column:.1%}`` is filled in for each selected row of its
        ``table``. With ``by``, it has a template for each value of that column.
    style : dict
        Vega-Lite's configuration, for all the charts.
    """

    description: str
    controls: Mapping[str, Mapping[str, Any]]
    presets: Mapping[str, Mapping[str, Any]]
    tables: Mapping[str, pd.DataFrame]
    panels: Sequence[Mapping[str, Any]]
    style: Mapping[str, Any]

    @classmethod
    def _designed(
        cls, name: str, tables: dict[str, Any], controls: Iterable[str], **values: Any
    ) -> Self:
        """Join tables to a design, in which ``$name`` stands for one of the values."""
        methods = [m for table in tables.values() for m in table.get("method", [])]
        values |= _scales(dict.fromkeys(methods))
        texts = (read_text(__package__, f"designs/{n}.yaml") for n in ("shared", name))
        as_json = {k: json.dumps(v) for k, v in values.items()}
        filled = Template("".join(texts)).substitute(as_json)
        design, (combinations, *_) = yaml.safe_load(filled), tables.values()
        del design["parts"]
        design["controls"] = {
            control: _menu(combinations[control], design["controls"].get(control, {}))
            for control in controls
        }
        return cls(tables=tables, **design)

    def state(self, chosen: Mapping[str, Any]) -> dict[str, Any]:
        """Give every control an option: the one chosen, or its first."""
        return {
            name: chosen.get(name, next(iter(control["options"])))
            for name, control in self.controls.items()
        }

    def select(self, table: str, **chosen: Any) -> pd.DataFrame:
        """Return the rows of a table that these options show."""
        rows = self.tables[table]
        for name, option in self.state(chosen).items():
            if name in rows:
                rows = rows[rows[name].isna() | (rows[name] == option)]
        return rows

    def still(self) -> bytes:
        """Return the charts as the figure opens, as a PNG image."""
        opening = next(iter(self.presets.values()))
        rows = [
            {"hconcat": [c | {"width": STILL_WIDTH / len(charts) - 60} for c in charts]}
            for panel in self.panels
            if (charts := panel.get("charts"))
        ]
        datasets = {
            name: json.loads(self.select(name, **opening).to_json(orient="records"))
            for name in self.tables
        }
        apart = {"scale": dict.fromkeys(["color", "shape"], "independent")}
        spec = {"vconcat": rows, "datasets": datasets, "resolve": apart}
        return vl_convert.vegalite_to_png(spec | {"config": self.style}, scale=2)

    def to_dict(self) -> dict[str, Any]:
        """Return all that the page's script needs, as plain values."""
        return vars(self) | {
            "controls": [
                {**control, "name": name, "options": list(control["options"].items())}
                for name, control in self.controls.items()
            ],
            "presets": {name: self.state(own) for name, own in self.presets.items()},
            "tables": {
                name: table.astype(object).where(table.notna(), None).to_dict("list")
                for name, table in self.tables.items()
            },
        }


def _menu(column: pd.Series, design: dict[str, Any]) -> dict[str, Any]:
    """Offer a column's values: those that the design has words for, then the rest."""
    values = column.dropna().unique().tolist()
    if pd.api.types.is_numeric_dtype(column):
        plain = {value: f"{value:,g}" for value in sorted(values)}
    else:
        plain = {value: _in_words(value) for value in values}
    words = {v: text for v, text in design.get("options", {}).items() if v in plain}
    options = {value: (plain | words)[value] for value in words | plain}
    return {"label": _in_words(str(column.name)), **design, "options": options}


def _in_words(name: str) -> str:
    return name.replace("_", " ").capitalize() if name.islower() else name


def _scales(methods: Iterable[str]) -> dict[str, Any]:
    """Give the methods and the groups the looks that they have throughout the book."""
    looks = {method: plots.look(method) for method in methods}
    # Black would be lost on a dark page.
    colors = [k["color"].replace("#000000", "currentColor") for k in looks.values()]
    return {
        "methods": list(looks),
        "colors": colors,
        "shapes": [SHAPES.get(look["marker"], "circle") for look in looks.values()],
        "group_colors": plots.GROUP_COLORS,
        "group_shapes": [SHAPES[marker] for marker in plots.GROUP_MARKERS],
    }
