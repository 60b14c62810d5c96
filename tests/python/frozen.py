"""Records what a release promises: its interface, and one of everything that it stores.

`python tests/python/frozen.py tests/python/data/release-X.Y.Z`, with that release installed, makes
a folder that test_frozen.py then holds every later commit against. Such a folder is never edited,
and neither are the graphs and the calls here.
"""

import contextlib
import dataclasses
import importlib
import inspect
import io
import json
import pickle
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import scipy.sparse
import typer

import gromov
from gromov import Graph
from gromov.cli._main import _application, main

MODULES = ["", ".datasets", ".plot", ".pot", ".pot.gromov", ".torch"]
GRAPH_FILES = ["graphs.graphml", "graphs.graphml.gz", "tu", "tu.zip"]
JSON_COMMANDS = [
    "distance {0} -g path3 -g star6 --json",
    "distance {0} -g path3 -g star6 --json --method multiscale",
    "classify {0} --alpha 0.5 --gamma 1 --C 1 --outer-folds 2 --json",
    "classify {0} --alpha 0.5 --gamma 1 --C 1 --predict {0} --json",
]
RING = [(k, (k + 1) % 5) for k in range(5)]


def graph_kinds():
    points = [[k, k * k / 3] for k in range(4)]
    return {
        "edges": Graph.from_edges(RING, labels=[*"CCNCO"], name="ring"),
        "lengths": Graph.from_edges(
            RING[:3], lengths=[1, 2.5, 3], size=5, unreachable=7, labels=[*"CCNCO"]
        ),
        "directed": Graph.from_edges(
            RING, directed=True, structure="adjacency", labels=[*"NNOCC"], weights=range(1, 6)
        ),
        "named": Graph.from_edges([("a", "b"), ("b", (1, "é"))], labels=[*"OCO"], name="ü & <b>"),
        "points": Graph.from_points(
            points, structure="cityblock", labels=[*"CNNO"], features=points, name="cloud"
        ),
        "matrix": Graph([[0, 3], [2, 0]], labels=[*"CO"], weights=[1, 3], node_names=[7, 5]),
    }


def two_classes():
    """Paths and stars, whose labels set them far apart."""
    paths = [
        Graph.from_edges([(k, k + 1) for k in range(n - 1)], labels=["a"] * n, name=f"path{n}")
        for n in (3, 4, 4)
    ]
    stars = [
        Graph.from_edges([(0, k) for k in range(1, n)], labels=["b"] * n, name=f"star{n}")
        for n in (6, 7, 8)
    ]
    paths[2] = paths[2]._replace(name="copy")
    return gromov.Dataset(paths + stars, targets=["path"] * 3 + ["star"] * 3)


def fit_with_folder(folder):
    data = two_classes()
    gromov.GraphSVC(alpha=[0.25, 1], gamma=1, C=1, folds=2, store=folder).fit(data, data.targets)
    gromov.GraphKMedoids(2, q=1, store=folder).fit(data)


def signatures(module):
    """Of the public names, and of the public members of classes. None for what is not called."""
    found = {}
    for name in module.__all__:
        value = getattr(module, name)
        found[name] = signature(value)
        if inspect.isclass(value):
            for owner in value.__mro__:
                if owner.__module__.startswith("gromov"):
                    members = (key for key in vars(owner) if not key.startswith("_"))
                    found |= {f"{name}.{key}": signature(getattr(value, key)) for key in members}
    return found


def signature(value):
    """Each parameter as "name kind" or "name kind=default"."""
    if not callable(value):
        return None
    return [
        f"{p.name} {p.kind.name.lower()}" + ("" if p.default is p.empty else f"={p.default!r}")
        for p in inspect.signature(value).parameters.values()
    ]


def commands():
    """For each command, its arguments by position and its options by each of their flags."""
    root = typer.main.get_command(_application())
    found = {}
    for name, command in {"": root, **root.commands}.items():
        arguments = (f"argument {k}" for k in range(len(command.params)))
        found[name] = {
            flag: {
                "required": parameter.required,
                "default": parameter.default,
                "values": 0 if getattr(parameter, "is_flag", False) else parameter.nargs,
                "repeats": parameter.multiple,
                "choices": choices(parameter),
            }
            for parameter in command.params
            for flag in (
                [next(arguments)]
                if parameter.param_type_name == "argument"
                else parameter.opts + parameter.secondary_opts
            )
        }
    return found


def choices(parameter):
    """Older versions of Typer keep them in `type`."""
    kind = getattr(parameter, "type_descriptor", None) or parameter.type
    return list(getattr(kind, "choices", None) or ())


def json_fields(command):
    """The command's output, with a type in place of each value and one item for each list."""

    def shape(value):
        if isinstance(value, dict):
            return {key: shape(item) for key, item in value.items()}
        if isinstance(value, list):
            return {"each": shape(value[0])}
        return {int: "number", float: "number"}.get(type(value), type(value).__name__)

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        gromov.write(two_classes(), "two.graphml")
        with contextlib.redirect_stdout(io.StringIO()) as output:
            assert main(command.format("two.graphml").split()) == 0
    return shape(json.loads(output.getvalue()))


def content(value):
    """All that the public interface shows of an object, in JSON's types."""
    if isinstance(value, Graph):
        names = "structure adjacency points features labels weights name node_names"
        return {name: content(getattr(value, name)) for name in names.split()}
    if isinstance(value, gromov.Dataset):
        return content({"graphs": list(value), "names": value.names, "targets": value.targets})
    if dataclasses.is_dataclass(value):
        return {f.name: content(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if hasattr(value, "get_params"):
        fitted = {name: item for name, item in vars(value).items() if name.endswith("_")}
        return content(value.get_params() | fitted)
    if scipy.sparse.issparse(value):
        return value.toarray().tolist()
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, dict):
        return {name: content(item) for name, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [content(item) for item in value]
    return value.__name__ if inspect.isfunction(value) else value


def objects_to_pickle(finished_store):
    kinds, data = graph_kinds(), two_classes()
    g, h, x = kinds["edges"], kinds["points"], kinds["points"].points
    return {
        **kinds,
        "dataset": data,
        "transport": gromov.wasserstein(x, x[:3] + 1),
        "fgw": gromov.fused_gromov_wasserstein(g, h),
        "multiscale": gromov.gromov_wasserstein(g, h, method="multiscale"),
        "match": gromov.match(g, h),
        "pairwise": gromov.pairwise([g, h]),
        "stored pairwise": finished_store,
        "nearest": gromov.nearest(g, data, 2),
        "barycenter": gromov.barycenter([g, h], 3),
        "sliced": gromov.sliced_gromov_wasserstein(
            x, x[:3], projections=4, rotation_invariant=True, gradients=True
        ),
        "sliced pairwise": gromov.sliced_pairwise([x, x + 1], projections=4),
        "svc": gromov.GraphSVC(alpha=0.5, gamma=1, C=10).fit(data, data.targets),
        "k-means": gromov.GraphKMeans(2, size=4, n_init=2, alpha=0.1).fit(data),
        "k-medoids": gromov.GraphKMedoids(2, alpha=0.1).fit(data),
        "functions": [
            f for name in gromov.__all__ if inspect.isfunction(f := getattr(gromov, name))
        ],
    }


def record(folder):
    def save(name, value):
        lines = (f"{json.dumps(key)}: {json.dumps(item)}" for key, item in value.items())
        (folder / name).write_text("{\n" + ",\n".join(lines) + "\n}\n")

    def stop_halfway(done, total):
        if done > total / 3:
            raise KeyboardInterrupt

    folder.mkdir()
    modules = [importlib.import_module(f"gromov{name}") for name in MODULES]
    save(
        "signatures.json",
        {f"{m.__name__}:{name}": found for m in modules for name, found in signatures(m).items()},
    )
    save(
        "flags.json",
        {f"{name}:{flag}": about for name, of in commands().items() for flag, about in of.items()},
    )
    save("json-fields.json", {command: json_fields(command) for command in JSON_COMMANDS})

    kinds = list(graph_kinds().values())
    for name in GRAPH_FILES:
        # In a TU dataset, all graphs have features or none has.
        has_features = {"tu": [False], "tu.zip": [True]}.get(name, [False, True])
        graphs = [graph for graph in kinds if (graph.features is not None) in has_features]
        gromov.write(graphs, folder / name, targets=range(len(graphs)))
    save("files.json", {name: content(gromov.read(folder / name)) for name in GRAPH_FILES})

    fit_with_folder(folder / "matrices")
    with mock.patch("gromov._tiled.job._tile_shape", return_value=(3, 3)):
        finished = gromov.pairwise(kinds[:3], kinds, mass=0.8, out=folder / "finished.zarr")
        with contextlib.suppress(KeyboardInterrupt):
            gromov.pairwise(kinds, n_jobs=1, out=folder / "unfinished.zarr", progress=stop_halfway)

    objects = objects_to_pickle(finished)
    (folder / "objects.pickle").write_bytes(pickle.dumps(objects))
    save("objects.json", content(objects))


if __name__ == "__main__":
    record(Path(sys.argv[1]).absolute())
