"""The arguments and options that commands share.

A command takes a group as one parameter: `def pairwise(paths: Paths, reading: Reading, fgw: Fgw)`.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import gromov
from gromov._solve.options import MAX_ITERATIONS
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

_reading = partial(typer.Option, rich_help_panel="Reading")
_distance = partial(typer.Option, rich_help_panel="Distance")


@dataclass(frozen=True)
class Reading:
    """The options of `gromov.read`."""

    format: Annotated[
        str | None,
        _reading(
            help="What tables hold: edges, points, matrix, adjacency or smiles. Also the format "
            "of a file whose extension does not tell."
        ),
    ] = None
    header: Annotated[
        bool | None,
        _reading("--header/--no-header", help="Whether tables start with column names."),
    ] = None
    node_table: Annotated[Path | None, _reading(help="The nodes of an edge table.")] = None
    directed: Annotated[
        bool | None,
        _reading("--directed/--undirected", help="By default as the file says, or undirected."),
    ] = None
    labels: Annotated[
        str | None, _reading(help="Node attributes that are categories, as in a,b. '' for none.")
    ] = None
    features: Annotated[
        str | None, _reading(help="Node attributes that are real values, as in x,y. '' for none.")
    ] = None
    weights: Annotated[str | None, _reading(help="The node attribute of weights.")] = None
    length: Annotated[str | None, _reading(help="The edge attribute of lengths.")] = None
    structure: Annotated[
        str | None,
        _reading(
            help="From edges: shortest_path (geodesic) or adjacency. From coordinates: "
            "euclidean, sqeuclidean, cityblock or chebyshev."
        ),
    ] = None
    unreachable: Annotated[
        float | None, _reading(help="The distance between nodes that no path joins.")
    ] = None
    sample: Annotated[int | None, _reading(help="Keep this many well-spread nodes.")] = None
    target: Annotated[str | None, _reading(help="The property or column of targets.")] = None
    target_table: Annotated[Path | None, _reading(help="A table of names and targets.")] = None
    skip_unreadable: Annotated[
        bool, _reading("--skip-unreadable", help="Leave out what cannot be read, with a warning.")
    ] = False

    @property
    def keywords(self) -> dict[str, Any]:
        return asdict(self) | {"labels": _split(self.labels), "features": _split(self.features)}

    @property
    def tables(self) -> list[Path | None]:
        """The input files among the options."""
        return [self.node_table, self.target_table]

    def without_targets(self) -> "Reading":
        """For new graphs, which lack the targets of the known ones."""
        return replace(self, target=None, target_table=None)

    def read(self, paths: Sequence[Path]) -> gromov.Dataset:
        dataset = gromov.read(paths, **self.keywords)
        of_nodes, of_edges = dataset._attributes["node"], dataset._attributes["edge"]
        is_bare = all(graph.labels is None and graph.features is None for graph in dataset)
        unused = [name for name, use in of_nodes.items() if not use]
        if unused and is_bare and self.labels is None and self.features is None:
            note(f"comparing structure only; --labels or --features can add {listed(unused)}")
        if "weight" in map(str.lower, of_edges) and not any(of_edges.values()):
            note("edge weights are not used; if they are lengths, add --length weight")
        return dataset


def _split(names: str | None) -> list[str] | None:
    return None if names is None else [name.strip() for name in names.split(",") if name.strip()]


@dataclass(frozen=True)
class Fgw:
    """The options of `gromov.fused_gromov_wasserstein`."""

    alpha: Annotated[
        float | None,
        _distance(
            help="The weight of structure against features or labels, from 0 to 1.",
            show_default="0.5, or 1 without either",
        ),
    ] = None
    q: Annotated[float, _distance("--q", help="The order, at least 1.")] = 2
    feature_metric: Annotated[
        Literal["auto", "euclidean", "hamming"],
        _distance(help="euclidean compares features, hamming labels, auto features if any."),
    ] = "auto"
    feature_power: Annotated[
        float | None, _distance(help="The exponent of the feature distance.", show_default="q")
    ] = None
    effort: Annotated[
        Literal["fast", "balanced", "thorough"],
        _distance(help="How hard to search. More effort never gives a higher cost."),
    ] = "balanced"
    seed: Annotated[int, _distance(help="The same seed gives the same result.")] = 0
    max_iterations: Annotated[int, _distance(help="The most steps of one descent.")] = (
        MAX_ITERATIONS
    )

    @property
    def keywords(self) -> dict[str, Any]:
        return asdict(self)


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
