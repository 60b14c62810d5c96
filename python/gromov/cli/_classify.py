import json
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

import gromov
from gromov.cli._options import CsvOutput, Fgw, Jobs, Paths, Store
from gromov.cli._output import (
    TABLE_SUFFIXES,
    note,
    output_file,
    print_fields,
    require_outside,
    show_progress,
    write_rows,
)
from gromov.cli._reading import Reading

_search = partial(typer.Option, rich_help_panel="Search")
_SEARCHED = ("alpha", "feature_power", "gamma", "C")
_SEVERAL = "Give it several times to search among the values."


@dataclass(frozen=True)
class Svc(Fgw):
    """The options of `gromov.GraphSVC`."""

    alpha: Annotated[
        list[float] | None,
        _search(
            help=f"The weight of structure against features or labels, from 0 to 1. {_SEVERAL}",
            show_default="0, 1 and four values that suit the data",
        ),
    ] = None
    feature_power: Annotated[
        list[float] | None,
        _search(
            help=f"The exponent of the feature distance. {_SEVERAL}",
            show_default="1 and 2 for features, 1 for labels",
        ),
    ] = None  # type: ignore[assignment]
    gamma: Annotated[
        list[float] | None,
        _search(
            help=f"The kernel is exp(-gamma * cost). {_SEVERAL}",
            show_default="0.3, 1, 3 and 10 over the median cost",
        ),
    ] = None
    C: Annotated[
        list[float] | None,
        _search("--C", help=f"The penalty on errors. {_SEVERAL}", show_default="1, 10 and 100"),
    ] = None
    folds: Annotated[int, _search(min=2, help="The folds that choose among the values.")] = 5

    def model(self, n_jobs: int, store: Path | None) -> "gromov.GraphSVC":
        searched: dict[str, Any] = {name: getattr(self, name) or "auto" for name in _SEARCHED}
        return gromov.GraphSVC(
            **self.keywords | searched, n_jobs=n_jobs, progress=show_progress(), store=store
        )


def classify(
    paths: Paths,
    reading: Reading,
    svc: Svc,
    wl_rounds: Annotated[
        int | None,
        typer.Option(min=0, help="Compare nodes by Weisfeiler-Lehman labels of this many rounds."),
    ] = None,
    outer_folds: Annotated[int, typer.Option(min=2, help="The folds that measure accuracy.")] = 10,
    predict: Annotated[
        list[Path] | None,
        typer.Option(help="Train on all of PATHS and give the classes of these graphs."),
    ] = None,
    output: CsvOutput = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    store: Store = None,
    n_jobs: Jobs = -1,
) -> None:
    """An SVM's accuracy by nested cross-validation, or its classes for new graphs."""
    if output and not predict:
        raise ValueError("--output is for the classes of --predict; --json gives the accuracy")
    inputs = [*paths, *(predict or [])]
    require_outside(store, inputs)
    with output_file(output, TABLE_SUFFIXES, [*inputs, *reading.tables]) as table:
        known = _with_wl_labels(reading.read(paths), wl_rounds)
        if known.targets is None:
            raise ValueError(
                f"the graphs of {paths[0]} have no classes to learn; put each class in a "
                "folder of its own, or give --target or --target-table"
            )
        if known.targets.dtype.kind == "f" and np.any(known.targets != known.targets.round()):
            raise ValueError(
                f"the targets of {paths[0]} are real values and not classes; choose classes "
                "with --target or --target-table"
            )
        if predict:
            new = _with_wl_labels(reading.without_targets().read(predict), wl_rounds)
            report = _predictions(svc.model(n_jobs, store).fit(known, known.targets), new)
            if table or not as_json:
                rows = report["predictions"]
                write_rows(table, [rows[0].keys(), *(row.values() for row in rows)])
        else:
            report = _cross_validation(svc.model(n_jobs, store), known, outer_folds)
    if as_json:
        print(json.dumps({"version": 1} | report, indent=2, default=str))
    elif predict:
        accuracy = f"; accuracy {report['accuracy']:.1%}" if "accuracy" in report else ""
        note(f"{_setting_text(report)}{accuracy}")
    else:
        _print_cross_validation(report)


def _with_wl_labels(dataset: gromov.Dataset, rounds: int | None) -> gromov.Dataset:
    if rounds is None:
        return dataset
    return gromov.Dataset(gromov.weisfeiler_lehman(dataset, rounds), targets=dataset.targets)


def _predictions(model: "gromov.GraphSVC", new: gromov.Dataset) -> dict[str, Any]:
    report: dict[str, Any] = {name: getattr(model, f"{name}_") for name in _SEARCHED}
    columns = {"graph": new.names, "predicted": model.predict(new).tolist()}
    if new.targets is not None:
        columns["target"] = new.targets.tolist()
        # Targets that name no known class, such as a folder "unknown", measure nothing.
        if set(columns["target"]) & set(model.classes_.tolist()):
            pairs = zip(columns["predicted"], columns["target"], strict=True)
            report["accuracy"] = float(np.mean([found == given for found, given in pairs]))
    rows = zip(*columns.values(), strict=True)
    return report | {"predictions": [dict(zip(columns, row, strict=True)) for row in rows]}


def _cross_validation(
    model: "gromov.GraphSVC", dataset: gromov.Dataset, outer_folds: int
) -> dict[str, Any]:
    folds = model._cross_validate(dataset, np.asarray(dataset.targets), outer_folds)
    accuracies = [fold.accuracy for fold in folds]
    sizes = Counter(np.asarray(dataset.targets).tolist()).values()
    return {
        "graphs": len(dataset),
        "classes": len(sizes),
        "smallest_class": min(sizes),
        "accuracy": float(np.mean(accuracies)),
        "deviation": float(np.std(accuracies)),
        "majority_rate": max(sizes) / len(dataset),
        "inner_folds": min(model.folds, len(dataset) - max(fold.size for fold in folds)),
        "outer_folds": [
            {"graphs": fold.size, "accuracy": fold.accuracy, **fold.setting._asdict()}
            for fold in folds
        ],
    }


def _print_cross_validation(report: dict[str, Any]) -> None:
    count = len(report["outer_folds"])
    folds = f"{count} outer and {report['inner_folds']} inner, stratified"
    if report["smallest_class"] < count:
        folds += f"; a class of {report['smallest_class']} misses some outer folds"
    print_fields(
        {
            "graphs": f"{report['graphs']} in {report['classes']} classes",
            "folds": folds,
            "accuracy": f"{report['accuracy']:.1%} ± {report['deviation']:.1%}",
            "majority class": f"{report['majority_rate']:.1%}",
        }
    )
    print()
    print_fields(
        {
            f"fold {number}": f"{fold['accuracy']:6.1%} of {fold['graphs']}, {_setting_text(fold)}"
            for number, fold in enumerate(report["outer_folds"], 1)
        }
    )


def _setting_text(setting: dict[str, Any]) -> str:
    text = "alpha {alpha:.6g}, feature power {feature_power:g}, gamma {gamma:.4g}, C {C:g}"
    return text.format_map(setting)
