import runpy

import numpy as np
import pytest
from conftest import ROOT, require_extra

plt = require_extra("matplotlib.pyplot")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs an example, checks that it draws its picture, and gives its variables."""
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")

    def run_example(name):
        variables = runpy.run_path(str(ROOT / "examples" / f"{name}.py"))
        assert plt.imread(f"{name}.png").std() > 0
        return variables

    yield run_example
    plt.close("all")


def test_gw_keeps_the_shapes_and_fgw_the_colours(run):
    example = run("gw_and_fgw")
    gw, fgw = example["results"].values()
    rows, columns = fgw.plan.nonzero()
    assert gw.cost == 0 < fgw.cost
    assert (example["g"].labels[rows] == example["h"].labels[columns]).all()


def test_the_barycenter_is_a_cycle(run):
    assert {degree for _, degree in run("barycenter")["average"].to_networkx().degree} == {2}


def test_each_cluster_holds_one_kind(run):
    example = run("clustering")
    assert len(set(zip(example["kinds"], example["model"].labels_, strict=True))) == 4


def test_the_cost_vanishes_at_the_ends_of_the_path_only(run):
    first, *between, last = run("alpha_path")["costs"]
    assert max(first, last) < 1e-12 < min(between)


def test_the_distance_falls_at_about_the_predicted_rate(run):
    example = run("concentration")
    slope = np.polyfit(np.log(example["sizes"]), np.log(example["means"]), 1)[0]
    assert slope == pytest.approx(-1 / 3, abs=0.07)
