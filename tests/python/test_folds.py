"""Copies of a graph, and the models of one file, stay in one fold."""

import json
import pickle

import numpy as np
import pytest
from conftest import require_extra
from scipy.stats import special_ortho_group

import gromov
from gromov import Graph, GraphRegressor, GraphSVC
from gromov.cli import main
from gromov.estimators import _ridges, _svms
from gromov.estimators._folds import stratified_splits

CLOUDS = np.random.default_rng(0).normal(size=(32, 10, 3))
ORIGINS = np.repeat(np.arange(len(CLOUDS)), 4)


def copies(are_moved):
    """Four of each cloud: the same, or turned, renumbered and rounded."""
    rng = np.random.default_rng(1)
    for points in CLOUDS[ORIGINS]:
        moved = rng.permutation(points @ special_ortho_group.rvs(3, random_state=rng))
        yield moved.round(4) if are_moved else points


def save_models(folder):
    rng = np.random.default_rng(2)
    for number, points in enumerate(10 * CLOUDS):
        lines = []
        for model in range(1, 5):
            lines.append(f"MODEL     {model:4}")
            for k, (x, y, z) in enumerate(points + rng.normal(0, 0.2, points.shape), 1):
                lines.append(f"ATOM  {k:5}  CA  ALA A{k:4}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00")
            lines.append("ENDMDL")
        (folder / str(number % 2)).mkdir(exist_ok=True)
        (folder / str(number % 2) / f"p{number:02}.pdb").write_text("\n".join([*lines, "END\n"]))


def save_frames(folder):
    rng = np.random.default_rng(2)
    for number, points in enumerate(CLOUDS):
        frames = points + rng.normal(0, 0.02, (4, *points.shape))
        text = "".join("10\n\n" + "".join(f"C {x} {y} {z}\n" for x, y, z in f) for f in frames)
        (folder / str(number % 2)).mkdir(exist_ok=True)
        (folder / str(number % 2) / f"m{number:02}.xyz").write_text(text)


@pytest.mark.parametrize("kind", ["same", "moved", "models", "frames"])
def test_arbitrary_targets_are_not_learned_from_copies(tmp_path, capsys, kind):
    if kind == "models":
        require_extra("gemmi")
        save_models(source := tmp_path)
    elif kind == "frames":
        require_extra("rdkit")
        save_frames(source := tmp_path)
    else:
        graphs = map(Graph.from_points, copies(kind == "moved"))
        gromov.write(graphs, source := tmp_path / "clouds.graphml", targets=ORIGINS % 2)
    reports = []
    for command in ("classify", "regress"):
        assert main([command, str(source), "--json", "--outer-folds", "5"]) == 0
        reports.append(json.loads(capsys.readouterr().out))
    assert reports[0]["accuracy"] <= 0.75
    assert reports[1]["r2"] < 0.3


@pytest.mark.parametrize(
    ("model", "module"), [(GraphSVC(probability=True), _svms), (GraphRegressor(), _ridges)]
)
def test_inner_folds_keep_copies_together(monkeypatch, model, module):
    split, made = module.inner_splits, []
    monkeypatch.setattr(module, "inner_splits", lambda *a: made.extend(s := split(*a)) or s)
    model.fit([*map(Graph.from_points, copies(True))], ORIGINS % 2)
    assert made
    for train, test in made:
        assert not set(ORIGINS[train]) & set(ORIGINS[test])


def test_models_stay_known_through_samples_and_pickles(tmp_path):
    require_extra("gemmi")
    save_models(tmp_path)
    dataset = pickle.loads(pickle.dumps(gromov.read(tmp_path, sample=8)))
    fold_of = gromov.cross_validate(
        GraphSVC(C=1, gamma=1), dataset, dataset.targets, folds=5
    ).fold_of
    for fold in set(fold_of):
        files = [name.rpartition("_")[0] for name in dataset[fold_of == fold].names]
        assert len(files) == 4 * len(set(files))


def test_one_graph_for_each_class_can_be_learned_but_not_measured():
    graphs = [Graph.from_points(points, labels=[0] * 10) for points in CLOUDS[[0, 1] * 5]]
    y = [0, 1] * 5
    assert GraphSVC(probability=True).fit(graphs, y).predict(graphs).tolist() == y
    for model in (GraphSVC(), GraphRegressor()):
        with pytest.raises(ValueError, match="10 graphs are copies or models of only 2"):
            gromov.cross_validate(model, graphs, y, folds=5)


def test_folds_of_groups_are_stratified():
    groups = np.repeat(np.arange(24), np.tile([1, 2, 3], 8))
    targets = groups % 2
    for train, test in stratified_splits(targets, 4, 0, groups):
        assert not set(groups[train]) & set(groups[test])
        assert np.bincount(targets[test]).tolist() == [6, 6]


def test_only_models_need_the_third_version_of_pickles(tmp_path):
    require_extra("rdkit")
    (tmp_path / "frames.xyz").write_text("1\n\nC 0 0 0\n1\n\nC 1 0 0\n")
    (tmp_path / "library.xyz").write_text("1\n\nC 0 0 0\n1\n\nN 1 0 0\n")
    states = [graph.__getstate__() for graph in gromov.read(tmp_path)]
    assert [state["version"] for state in states] == [3, 3, 1, 1]
    assert states[0]["model_of"] == states[1]["model_of"]
    with pytest.raises(ValueError, match="upgrade"):
        Graph.__new__(Graph).__setstate__(states[0] | {"version": 4})
