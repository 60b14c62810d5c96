from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

import gromov
from gromov._base.convert import FloatArray
from gromov.cli._learning import (
    AsJson,
    OuterFolds,
    Searched,
    WlRounds,
    prediction_rows,
    predictions_report,
    print_json,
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
from gromov.io._messages import listed


def regress(
    paths: Paths,
    reading: Reading,
    searched: Searched,
    wl_rounds: WlRounds = None,
    outer_folds: OuterFolds = 10,
    predict: Annotated[
        list[Path] | None,
        typer.Option(help="Train on all of PATHS and give the values of these graphs."),
    ] = None,
    output: CsvOutput = None,
    as_json: AsJson = False,
    store: Store = None,
    n_jobs: Jobs = -1,
) -> None:
    """A regression's error by nested cross-validation, or its values for new graphs."""
    if output and not predict:
        raise ValueError("--output is for the values of --predict; --json gives the error")
    inputs = [*paths, *(predict or [])]
    require_outside(store, inputs)
    with output_file(output, TABLE_SUFFIXES, [*inputs, *reading.tables]) as table:
        dataset = reading.read(paths)
        targets, known = _numbers(dataset, paths[0]), with_wl_labels(dataset, wl_rounds)
        model = gromov.GraphRegressor(**searched.arguments(n_jobs, store))
        if predict:
            new = with_wl_labels(reading.without_targets().read(predict), wl_rounds)
            values = model.fit(known, targets).predict(new).tolist()
            report = predictions_report(model, {"graph": new.names, "predicted": values})
            if table or not as_json:
                write_rows(table, prediction_rows(report))
        else:
            result = gromov.cross_validate(model, known, targets, folds=outer_folds)
            note_options(result.options)
            report = {"graphs": len(known), **result.scores, "outer_folds": result.folds}
    if as_json:
        print_json(report)
    elif predict:
        note(setting_text(report))
    else:
        _print_errors(report)


def _numbers(dataset: gromov.Dataset, path: Path) -> FloatArray:
    if dataset.targets is None:
        known = [*dataset._attributes["graph"]]
        raise ValueError(
            f"the graphs of {path} have no values to learn; give --target or --target-table"
            + f". They have {listed(known, 20)}" * bool(known)
        )
    if dataset.targets.dtype.kind not in "iuf":
        for graph, target in zip(dataset, dataset.targets.tolist(), strict=True):
            try:
                float(target)
            except (TypeError, ValueError):
                raise ValueError(
                    f"graph {graph.name!r} has the target {target!r}, which is not a number; for "
                    "classes, use gromov classify"
                ) from None
    numbers = dataset.targets.astype(np.float64)
    for k in np.flatnonzero(~np.isfinite(numbers)):
        raise ValueError(f"graph {dataset.names[k]!r} has the target {numbers[k]}")
    return numbers


def _print_errors(report: dict[str, Any]) -> None:
    print_fields(
        {
            "graphs": report["graphs"],
            "folds": len(report["outer_folds"]),
            "RMSE": f"{report['rmse']:.4g}",
            "mean absolute error": f"{report['mae']:.4g}",
            "R²": "undefined" if report["r2"] is None else f"{report['r2']:.3f}",
            "deviation of the targets": f"{report['target_deviation']:.4g}",
        }
    )
    print()
    print_fields(
        {
            f"fold {number}": f"{fold['rmse']:.4g} on {fold['graphs']}, {setting_text(fold)}"
            for number, fold in enumerate(report["outer_folds"], 1)
        }
    )
