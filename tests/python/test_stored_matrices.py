"""Estimators and commands that reuse stored matrices."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import require_extra
from sklearn.model_selection import cross_val_score

import gromov
from gromov import GraphKMedoids, GraphSVC
from gromov._tiled import threads
from gromov.cli import main
from gromov.datasets import community_graphs

require_extra("zarr")

GRAPHS, KINDS = community_graphs(12, communities=[1, 2], sizes=[6, 8])
QUICK = {"gamma": 1, "C": 10, "folds": 2}


@pytest.fixture(autouse=True)
def solved(tmp_path, monkeypatch):
    """The α of each tile that was solved for a store."""
    monkeypatch.chdir(tmp_path)
    alphas, solve_tile = [], threads.solve_tile

    def recording(rows, columns, options, poll):
        alphas.append(options.alpha)
        return solve_tile(rows, columns, options, poll)

    monkeypatch.setattr(threads, "solve_tile", recording)
    return alphas


def test_a_folder_spares_the_matrices_of_earlier_searches(solved):
    options = QUICK | {"feature_power": 1}
    GraphSVC(alpha=[0.2, 0.7], store="kept", **options).fit(GRAPHS, KINDS)
    assert set(solved) == {0.2, 0.7}
    solved.clear()
    model = GraphSVC(alpha=[0.7, 0.9], store="kept", **options).fit(GRAPHS, KINDS)
    scores = model.decision_function(GRAPHS[:3])
    assert set(solved) == {0.9} and len(list(Path("kept").iterdir())) == 3
    plain = GraphSVC(alpha=[0.7, 0.9], **options).fit(GRAPHS, KINDS)
    assert np.array_equal(scores, plain.decision_function(GRAPHS[:3]))


def test_a_folder_keeps_training_sets_apart():
    options = QUICK | {"alpha": 0.5, "feature_power": 2}
    stored, plain = (
        cross_val_score(GraphSVC(store=store, **options), GRAPHS, KINDS, cv=2, scoring="roc_auc")
        for store in (Path("kept"), None)
    )
    assert np.array_equal(stored, plain) and len(list(Path("kept").iterdir())) == 2


@pytest.mark.parametrize("objective", [{"alpha": 0.3, "feature_power": 1.5}, {"alpha": 1}])
def test_one_store_gives_its_objective_to_the_model_and_its_predictions(solved, objective):
    gromov.pairwise(GRAPHS, out="run.zarr", **objective)
    solved.clear()
    medoids = GraphKMedoids(2, store="run.zarr").fit(GRAPHS)
    svc = GraphSVC(store="run.zarr", **QUICK).fit(GRAPHS, KINDS)
    assert solved == []
    plain = GraphKMedoids(2, **objective).fit(GRAPHS)
    assert np.array_equal(medoids.transform(GRAPHS), plain.transform(GRAPHS))
    plain = GraphSVC(**objective, **QUICK).fit(GRAPHS, KINDS)
    assert np.array_equal(svc.decision_function(GRAPHS), plain.decision_function(GRAPHS))


@pytest.mark.parametrize(
    ("model", "count", "message"),
    [
        (GraphSVC(store="run.zarr"), 11, "other inputs: 12 graphs, not 11"),
        (GraphSVC(store="run.zarr", effort="fast"), 12, "effort = 'balanced', not 'fast'"),
        (GraphSVC(store="run.zarr", alpha=[0.5, 0.9]), 12, "run.zarr holds only one matrix"),
        (GraphSVC(store="typo.zarr"), 12, "typo.zarr does not exist"),
        (GraphKMedoids(2, store="run.zarr", alpha=0.9), 12, "alpha = 0.5, not 0.9"),
    ],
)
def test_a_store_of_another_matrix_is_refused(solved, model, count, message):
    gromov.pairwise(GRAPHS, alpha=0.5, out="run.zarr")
    solved.clear()
    with pytest.raises(ValueError, match=message):
        model.fit(GRAPHS[:count], KINDS[:count])
    assert solved == [] and [path.name for path in Path().iterdir()] == ["run.zarr"]


def test_classify_and_cluster_reuse_the_store_of_pairwise(solved, capsys):
    def run(command):
        assert main(command.split()) == 0
        return capsys.readouterr().out

    gromov.write(GRAPHS, "graphs.zip", targets=KINDS)
    run("pairwise graphs.zip --alpha 0.8 -o run.zarr")
    solved.clear()
    classify = "classify graphs.zip --C 10 --gamma 1 --json"
    cluster = "cluster graphs.zip -k 2 --method k-medoids"
    report = run(f"{classify} --store run.zarr")
    assert {fold["alpha"] for fold in json.loads(report)["outer_folds"]} == {0.8}
    assert report == run(f"{classify} --alpha 0.8 --feature-power 2")
    assert run(f"{cluster} --store run.zarr") == run(f"{cluster} --alpha 0.8")
    assert solved == []


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("classify . --store kept", "among the inputs"),
        ("cluster . -k 2 --method k-medoids --store kept", "among the inputs"),
        ("cluster . -k 2 --store ../kept", "--store needs --method k-medoids"),
    ],
)
def test_a_misplaced_store_is_refused(capsys, command, message):
    assert main(command.split()) == 1
    assert message in capsys.readouterr().err
