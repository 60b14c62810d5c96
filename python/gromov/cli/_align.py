import math
from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from inspect import signature
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import scipy.sparse
import typer

import gromov
from gromov._base.atomic import blamed_on
from gromov._solve.options import Options
from gromov.cli._align_inputs import Specimen, read_specimens, sampled
from gromov.cli._align_outputs import write_partners, write_plans, write_summary
from gromov.cli._align_stack import Pair, Slice, stacked
from gromov.cli._methods import MarginalPenalty, Mass, Regularization, with_one_penalty
from gromov.cli._options import Comparison, Jobs, Names, Paths, as_number_or_auto
from gromov.cli._output import (
    note,
    output_file,
    print_fields,
    show_progress,
    warn_unless_converged,
)
from gromov.cli._reading import Reading
from gromov.io._pair_tables import read_pairs
from gromov.plot._alignment import Layer, draw_alignment
from gromov.plot._style import matplotlib

MOST_DENSE_NODES = 2000
# Dense unbalanced plans take many small steps: 2 s at this size, and over 140 s at the one above.
_MOST_UNBALANCED_NODES = 400
# A node is unmatched if its share of the plan is below this part of its share of the weights.
_LEAST_MATCHED = 1e-3
_SPANNING_NODES = 8
_MOST_SCALE_RATIO = 3
_MOST_PART_RATIO = 10  # Where one graph may be a part of the other.
# Up to this size, the multiscale method finds the longest path of a directed graph itself.
_MOST_SWEPT_NODES = 2500
_PICTURE = "alignment.png"
_FILES = ("plan.csv", "partners.csv", "summary.json", _PICTURE)
_aligning = partial(typer.Option, rich_help_panel="Aligning")


@dataclass(frozen=True)
class Solving(Comparison):
    """The options of each pair's plan."""

    alpha: Annotated[
        Any,
        typer.Option(
            help="The weight of structure against features or labels, from 0 to 1. auto gives "
            "them the same say.",
            parser=as_number_or_auto,
            metavar="FLOAT|auto",
            rich_help_panel="Distance",
        ),
    ] = "auto"
    method: Annotated[
        Literal["auto", "dense", "multiscale"],
        _aligning(
            help=f"auto is dense up to {MOST_DENSE_NODES} nodes, or {_MOST_UNBALANCED_NODES} with "
            "--marginal-penalty, and multiscale beyond if that takes the options."
        ),
    ] = "auto"
    mass: Mass = Options.mass
    regularization: Regularization = Options.regularization
    marginal_penalty: MarginalPenalty = None

    @property
    def is_unbalanced(self) -> bool:
        return any(map(math.isfinite, self.marginal_penalty or ()))


def align(
    paths: Paths,
    output: Annotated[
        Path, typer.Option("--output", "-o", help=f"The folder for {', '.join(_FILES)}.")
    ],
    reading: Reading,
    solving: Solving,
    neighbors: Annotated[
        int | None, _aligning(help="Compare the steps in the graph of this many nearest points.")
    ] = None,
    metric: Annotated[
        Literal["euclidean", "cityblock", "chebyshev", "cosine", "correlation"],
        _aligning(help="What makes neighbours near."),
    ] = "euclidean",
    landmarks: Annotated[
        Path | None, _aligning(help="A table of pairs of nodes that are known to correspond.")
    ] = None,
    transfer: Annotated[
        list[str] | None, _aligning(help="A node attribute of the last graph to give the others.")
    ] = None,
    reflection: Annotated[
        bool, _aligning("--reflection", help="Let the coordinates be mirrored as well as turned.")
    ] = False,
    chain: Annotated[
        list[str] | None,
        _aligning(help="The chains of a protein to keep, as in A or A,B. Once, or once per file."),
    ] = None,
    names: Names = None,
    n_jobs: Jobs = -1,
) -> None:
    """Lay cells, tissue, proteins or shapes on each other: each graph on the next."""
    attributes = list(dict.fromkeys(transfer or ()))
    if solving.alpha == 1 and reading.features is None:
        reading = replace(reading, features="")  # Unused genes need not fit or agree.
    with _files_in(output, [*paths, *reading.tables, landmarks]) as files:
        specimens = read_specimens(
            paths,
            reading,
            names=names,
            chains=chain or (),
            neighbors=neighbors,
            metric=metric,
            transfer=attributes,
            needs_features=solving.feature_metric not in ("auto", "hamming"),
        )
        known = _landmarks(landmarks, specimens, reading.encoding)
        if reading.sample is not None:
            specimens = [
                sampled(specimen, reading.sample, {pair[k] for pair in known or ()})
                for k, specimen in enumerate(specimens)
            ]
        pairs = [_solved(g.graph, h.graph, solving, known, n_jobs) for g, h in pairwise(specimens)]
        stack = stacked(specimens, pairs, reflection)
        write_plans(files["plan.csv"], stack)
        write_partners(files["partners.csv"], stack)
        write_summary(files["summary.json"], stack)
        if _PICTURE in files:
            _draw(files[_PICTURE], stack, next(iter(attributes), None))
    for k, own in enumerate(stack[:-1]):
        print("\n" * (k > 0), end="")
        shown = {key: value for key, value in own.summary.items() if key != "converged"}
        print_fields({key: value for key, value in shown.items() if value is not None})
    warn_unless_converged([pair.result.converged for pair in pairs])
    note(f"wrote {', '.join(files)} in {output}")


@contextmanager
def _files_in(folder: Path, inputs: Sequence[Path | None]) -> Iterator[dict[str, Path]]:
    """Drafts, which take their places if the block ends well. Otherwise nothing is left behind."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"cannot write into {folder}: it is no folder")
    names = list(_FILES)
    if find_spec("matplotlib") is None:
        note("warning: drawing no picture, which needs matplotlib (gromov's extra 'plot')")
        names.remove(_PICTURE)
    with ExitStack() as outputs:
        for new in [each for each in (*reversed(folder.parents), folder) if not each.exists()]:
            new.mkdir(exist_ok=True)
            outputs.callback(_remove_if_empty, new)
        drafts = (output_file(folder / name, [Path(name).suffix], inputs) for name in names)
        yield dict(zip(names, filter(None, map(outputs.enter_context, drafts)), strict=True))


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _landmarks(
    path: Path | None, specimens: Sequence[Specimen], encoding: str | None
) -> list[tuple[Hashable, Hashable]] | None:
    if path is None:
        return None
    if len(specimens) != 2:
        raise ValueError(f"--landmarks takes two graphs, not {len(specimens)}")
    pairs, how = read_pairs(path, specimens[0].graph, specimens[1].graph, encoding)
    note(f"read {how}")
    return pairs


def _solved(
    g: gromov.Graph,
    h: gromov.Graph,
    solving: Solving,
    landmarks: Sequence[tuple[Hashable, Hashable]] | None,
    n_jobs: int,
) -> Pair:
    method, reason = _method(g, h, solving, bool(landmarks))
    note(f"aligning {g.name} with {h.name} by the {method} method{reason}")
    if solving.alpha != 0:
        is_whole = solving.mass == 1 and not solving.is_unbalanced
        _doubt_the_scales(g, h, _MOST_SCALE_RATIO if is_whole else _MOST_PART_RATIO)
    keywords: dict[str, Any] = with_one_penalty(solving.keywords) | {
        "method": method,
        "landmarks": landmarks,
    }
    result = gromov.fused_gromov_wasserstein(
        g, h, **keywords, n_jobs=n_jobs, progress=show_progress()
    )
    if not result.plan.nnz:
        raise ValueError(f"no mass of {g.name} was matched; raise --marginal-penalty")
    if solving.is_unbalanced or (solving.regularization and solving.mass != 1):
        result = replace(result, plan=_without_unmatched(result.plan, g, h))
    of_cost = keywords.keys() & signature(gromov.node_costs).parameters
    costs = gromov.node_costs(g, h, result.plan, **{name: keywords[name] for name in of_cost})
    return Pair(result, costs, method)


def _without_unmatched(
    plan: scipy.sparse.csr_array, g: gromov.Graph, h: gromov.Graph
) -> scipy.sparse.csr_array:
    """A soft plan leaves a trace of mass on every node, which must not give it a partner."""
    rows, columns = (
        plan.sum(axis=axis) >= _LEAST_MATCHED * plan.sum() * graph.weights
        for axis, graph in ((1, g), (0, h))
    )
    entries = plan.tocoo()
    kept = np.flatnonzero(rows[entries.row] & columns[entries.col])
    positions = entries.row[kept], entries.col[kept]
    return scipy.sparse.csr_array((entries.data[kept], positions), shape=plan.shape)


def _doubt_the_scales(g: gromov.Graph, h: gromov.Graph, most_ratio: float) -> None:
    """Pixels against micrometres give a plan all the same, but a meaningless one."""
    spans = [abs(gromov.sample(graph, _SPANNING_NODES).structure).max() for graph in (g, h)]
    if 0 < most_ratio * min(spans) < max(spans):
        note(
            f"warning: {g.name} is about {spans[0]:.3g} across and {h.name} {spans[1]:.3g}; "
            "distances are compared as they are, so both need the same unit"
        )


def _method(
    g: gromov.Graph, h: gromov.Graph, solving: Solving, has_landmarks: bool
) -> tuple[str, str]:
    """With the reason for it, as the end of a sentence."""
    if solving.method != "auto":
        return solving.method, ""
    most = _MOST_UNBALANCED_NODES if solving.is_unbalanced else MOST_DENSE_NODES
    if max(len(g), len(h)) <= most:
        return "dense", f", as neither has more than {most} nodes"
    if solving.regularization:
        return "dense", ", which --regularization needs"
    if has_landmarks and (solving.mass != 1 or solving.is_unbalanced):
        return "dense", ", which --landmarks needs where not all is matched"
    if solving.beta != 0 and solving.alpha != 0 and (g._edge_data or h._edge_data):
        return "dense", ", which edge labels and edge features need; --beta 0 leaves them out"
    if _lacks_paths(g) or _lacks_paths(h):
        return "dense", ", which missing directed paths need without --unreachable"
    if "adjacency" in (g._source.structure, h._source.structure):
        return "dense", ", which --structure adjacency needs"
    return "multiscale", f", as one has more than {most} nodes"


def _lacks_paths(graph: gromov.Graph) -> bool:
    """Whether the multiscale method would need to be told the distance where no path leads."""
    if graph._edges is None or not graph._edges.directed or graph._source.unreachable is not None:
        return False
    parts, _ = scipy.sparse.csgraph.connected_components(graph.adjacency, connection="strong")
    return bool(parts > 1) and len(graph) > _MOST_SWEPT_NODES


def _draw(path: Path, stack: Sequence[Slice], attribute: str | None) -> None:
    layers = [
        Layer(
            own.graph, own.moved, own.values.get(attribute or ""), own.plan, own.costs, own.is_chain
        )
        for own in stack
    ]
    figure = matplotlib("figure").Figure(layout="constrained")
    draw_alignment(figure, layers, attribute)
    with blamed_on(path):
        figure.savefig(path, dpi=130)
