"""The arguments and options that commands share.

A command takes a group as one parameter: `def pairwise(paths: Paths, reading: Reading, fgw: Fgw)`.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import gromov
from gromov._solve.options import FeatureMetric, Options
from gromov.cli._output import note
from gromov.io._messages import listed

Paths = Annotated[list[Path], typer.Argument(help="Files, folders or zips of graphs.")]
Jobs = Annotated[int, typer.Option("--n-jobs", "-j", help="Threads: -1 for all cores.")]
Plot = Annotated[Path | None, typer.Option(help="Draw the result to this .png, .svg or .pdf file.")]
CsvOutput = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="A .csv or .tsv file. By default CSV is printed."),
]
Store = Annotated[
    Path | None,
    typer.Option(
        help="A .zarr store of gromov pairwise, or a folder that keeps matrices for later runs."
    ),
]
Names = Annotated[
    list[str] | None,
    typer.Option("--graph", "-g", help="The name of a graph to use. Give one for each."),
]

_distance = partial(typer.Option, rich_help_panel="Distance")


def _as_alpha(text: str) -> float | str:
    try:
        return text if text == "auto" else float(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is neither a number nor auto") from None


@dataclass(frozen=True)
class Fgw:
    """The options of `gromov.fused_gromov_wasserstein`."""

    alpha: Annotated[
        Any,
        _distance(
            help="The weight of structure against features or labels, from 0 to 1. auto gives "
            "them the same say.",
            parser=_as_alpha,
            metavar="FLOAT|auto",
            show_default="0.5, or 1 without either",
        ),
    ] = None
    q: Annotated[float, _distance("--q", help="The order, at least 1.")] = Options.q
    beta: Annotated[
        float, _distance(help="The weight of edge labels and edge features. 0 ignores them.")
    ] = Options.beta
    feature_metric: Annotated[
        FeatureMetric,
        _distance(help="hamming compares labels, the others features; auto prefers euclidean."),
    ] = Options.feature_metric
    feature_power: Annotated[
        float | None,
        _distance(
            help="The exponent of the feature distance.",
            show_default="q; 1 for cosine, correlation and kl",
        ),
    ] = None
    effort: Annotated[
        Literal["fast", "balanced", "thorough"],
        _distance(help="How hard to search. More effort never gives a higher cost."),
    ] = Options.effort
    seed: Annotated[int, _distance(help="The same seed gives the same result.")] = Options.seed
    max_iterations: Annotated[int, _distance(help="The most steps of one descent.")] = (
        Options.max_iterations
    )

    @property
    def keywords(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Comparison(Fgw):
    """With the options of commands that only compare. Averaging has a tolerance of its own."""

    tolerance: Annotated[
        float | None,
        _distance(
            help="A descent may stop once a step gains less than this share of the cost.",
            show_default="1e-9",
        ),
    ] = None


def note_alpha(fgw: Fgw, result: Any) -> None:
    if fgw.alpha == "auto":
        note(f"--alpha auto is {result.alpha}")


def graphs_named(dataset: gromov.Dataset, names: Sequence[str]) -> list[gromov.Graph]:
    known = dataset.names
    for name in names:
        if name not in known:
            raise ValueError(f"no graph is named {name!r}; the names are {listed(known)}")
    return [dataset[name] for name in names]


def two_graphs(dataset: gromov.Dataset, names: Sequence[str] | None) -> list[gromov.Graph]:
    graphs = graphs_named(dataset, names) if names else list(dataset)
    if len(graphs) != 2:
        raise ValueError(
            f"this command takes two graphs, not {len(graphs)}; give two files, or choose with "
            f"--graph NAME --graph NAME among {listed(dataset.names)}"
        )
    return graphs
