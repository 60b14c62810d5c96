from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import typer

import gromov
from gromov.cli._learning import (
    AsJson,
    OuterFolds,
    Searched,
    WlRounds,
    prediction_rows,
    predictions_report,
    print_json,
    searching,
    setting_text,
    with_wl_labels,
)
from gromov.cli._options import CsvOutput, Jobs, Paths, Store, note_options
from gromov.cli._output import (
    TABLE_SUFFIXES,
    note,
    output_file,
    print_fields,
    require_outside,
    write_rows,
)
from gromov.cli._reading import Reading


@dataclass(frozen=True)
class Svc(Searched):
    """The options of `gromov.GraphSVC`."""

    class_weight: Annotated[
        Literal["balanced"] | None, searching(help="balanced gives each class the same weight.")
    ] = None
    probability: Annotated[
        bool, typer.Option("--probability", help="Add each class's probability to --predict.")
    ] = False


def classify(
    paths: Paths,
    reading: Reading,
    svc: Svc,
    wl_rounds: WlRounds = None,
    outer_folds: OuterFolds = 10,
    predict: Annotated[
        list[Path] | None,
        typer.Option(help="Train on all of PATHS and give the classes of these graphs."),
    ] = None,
    output: CsvOutput = None,
    as_json: AsJson = False,
    store: Store = None,
    n_jobs: Jobs = -1,
) -> None:
    """An SVM's accuracy by nested cross-validation, or its classes for new graphs."""
    if output and not predict:
        raise ValueError("--output is for the classes of --predict; --json gives the accuracy")
    if svc.probability and not predict:
        raise ValueError("--probability is for the graphs of --predict")
    inputs = [*paths, *(predict or [])]
    require_outside(store, inputs)
    with output_file(output, TABLE_SUFFIXES, [*inputs, *reading.tables]) as table:
        known = with_wl_labels(reading.read(paths), wl_rounds)
        if known.targets is None:
            raise ValueError(
                f"the graphs of {paths[0]} have no classes to learn; put each class in a "
                "folder of its own, or give --target or --target-table"
            )
        if known.targets.dtype.kind == "f" and np.any(known.targets != known.targets.round()):
            raise ValueError(
                f"the targets of {paths[0]} are real values and not classes; choose classes "
                "with --target or --target-table, or use gromov regress"
            )
        model = gromov.GraphSVC(**svc.arguments(n_jobs, store))
        if predict:
            new = with_wl_labels(reading.without_targets().read(predict), wl_rounds)
            report = _predictions(model.fit(known, known.targets), new)
            if table or not as_json:
                write_rows(table, prediction_rows(report))
        else:
            report = _cross_validation(model, known, outer_folds)
    if as_json:
        print_json(report)
    elif predict:
        accuracy = f"; accuracy {report['accuracy']:.1%}" if "accuracy" in report else ""
        note(f"{setting_text(report)}{accuracy}")
    else:
        _print_cross_validation(report, with_auc=svc.scoring is not None or svc.probability)


def _predictions(model: "gromov.GraphSVC", new: gromov.Dataset) -> dict[str, Any]:
    report: dict[str, Any] = {}
    columns = {"graph": new.names, "predicted": model.predict(new).tolist()}
    if model.probability:
        for name, values in zip(model.classes_, model.predict_proba(new).T, strict=True):
            columns[f"probability of {name}"] = values.tolist()
    if new.targets is not None:
        columns["target"] = new.targets.tolist()
        # Targets that name no known class, such as a folder "unknown", measure nothing.
        if set(columns["target"]) & set(model.classes_.tolist()):
            pairs = zip(columns["predicted"], columns["target"], strict=True)
            report["accuracy"] = float(np.mean([found == given for found, given in pairs]))
    return report | predictions_report(model, columns)


def _cross_validation(
    model: "gromov.GraphSVC", dataset: gromov.Dataset, outer_folds: int
) -> dict[str, Any]:
    targets = np.asarray(dataset.targets)
    result = gromov.cross_validate(model, dataset, targets, folds=outer_folds)
    note_options(result.options)
    sizes = Counter(targets.tolist()).values()
    return {
        "graphs": len(dataset),
        "classes": len(sizes),
        "smallest_class": min(sizes),
        **result.scores,
        "inner_folds": min(model.folds, len(dataset) - max(f["graphs"] for f in result.folds)),
        "outer_folds": result.folds,
    }


def _print_cross_validation(report: dict[str, Any], *, with_auc: bool) -> None:
    count = len(report["outer_folds"])
    folds = f"{count} outer and {report['inner_folds']} inner, stratified"
    if report["smallest_class"] < count:
        folds += f"; a class of {report['smallest_class']} misses some outer folds"
    print_fields(
        {
            "graphs": f"{report['graphs']} in {report['classes']} classes",
            "folds": folds,
            "accuracy": f"{report['accuracy']:.1%} ± {report['deviation']:.1%}",
            **({"AUC": f"{report['auc']:.3f}"} if with_auc and report["auc"] is not None else {}),
            "majority class": f"{report['majority_rate']:.1%}",
        }
    )
    print()
    print_fields(
        {
            f"fold {number}": f"{fold['accuracy']:6.1%} of {fold['graphs']}, {setting_text(fold)}"
            for number, fold in enumerate(report["outer_folds"], 1)
        }
    )
