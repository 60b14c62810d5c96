"""What `classify` and `regress` share."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import gromov
from gromov.cli._options import Fgw, note_options
from gromov.cli._output import show_progress

WlRounds = Annotated[
    int | None,
    typer.Option(min=0, help="Compare nodes by Weisfeiler-Lehman labels of this many rounds."),
]
OuterFolds = Annotated[int, typer.Option(min=2, help="The folds that measure the model.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

searching = partial(typer.Option, rich_help_panel="Search")
_SEARCHED = ("alpha", "feature_power", "gamma", "C")
_SEVERAL = "Give it several times to search among the values."


@dataclass(frozen=True)
class Searched(Fgw):
    """The options that `gromov.GraphSVC` and `gromov.GraphRegressor` share."""

    alpha: Annotated[
        list[float] | None,
        searching(
            help=f"The weight of structure against features or labels, from 0 to 1. {_SEVERAL}",
            show_default="0, 1 and four values that suit the data",
        ),
    ] = None
    feature_power: Annotated[
        list[float] | None,
        searching(
            help=f"The exponent of the feature distance. {_SEVERAL}",
            show_default="1 and 2 for features, 1 for labels",
        ),
    ] = None  # type: ignore[assignment]
    gamma: Annotated[
        list[float] | None,
        searching(
            help=f"The kernel is exp(-gamma * cost), or that of the distance. {_SEVERAL}",
            show_default="0.3, 1, 3 and 10 over the median",
        ),
    ] = None
    C: Annotated[
        list[float] | None,
        searching("--C", help=f"The penalty on errors. {_SEVERAL}", show_default="powers of ten"),
    ] = None
    kernel: Annotated[
        Literal["cost", "distance", "auto"] | None,
        searching(help="auto tries both.", show_default="cost to classify, auto to regress"),
    ] = None
    scoring: Annotated[
        str | None,
        searching(
            help="The scorer of scikit-learn that chooses, as in roc_auc.",
            show_default="accuracy, or the squared error",
        ),
    ] = None
    folds: Annotated[int, searching(min=2, help="The folds that choose among the values.")] = 5

    def arguments(self, n_jobs: int, store: Path | None) -> dict[str, Any]:
        searched = {name: getattr(self, name) or "auto" for name in _SEARCHED}
        return (
            self.keywords
            | searched
            | {"n_jobs": n_jobs, "progress": show_progress(), "store": store}
        )


def with_wl_labels(dataset: gromov.Dataset, rounds: int | None) -> gromov.Dataset:
    if rounds is None:
        return dataset
    return gromov.Dataset(gromov.weisfeiler_lehman(dataset, rounds), targets=dataset.targets)


def predictions_report(model: Any, columns: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
    """The model's setting, and a row of `columns` for each new graph."""
    note_options(
        {k: v for k, v in model.options_.items() if k not in (*_SEARCHED, "label_weights")}
    )
    setting = {name: getattr(model, f"{name}_") for name in (*_SEARCHED, "kernel", "wl_rounds")}
    rows = zip(*columns.values(), strict=True)
    return setting | {"predictions": [dict(zip(columns, row, strict=True)) for row in rows]}


def prediction_rows(report: Mapping[str, Any]) -> list[Any]:
    rows = report["predictions"]
    return [rows[0].keys(), *(row.values() for row in rows)]


def print_json(report: dict[str, Any]) -> None:
    print(json.dumps({"version": 1} | report, indent=2, default=str))


def setting_text(setting: Mapping[str, Any]) -> str:
    text = "alpha {alpha:.6g}, feature power {feature_power:g}, gamma {gamma:.4g}, C {C:g}"
    text += ", with {wl_rounds} WL rounds" * (setting["wl_rounds"] > 0)
    return text.format_map(setting) + ", on the distance" * (setting["kernel"] == "distance")
