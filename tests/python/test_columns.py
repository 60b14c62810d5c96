"""The columns of data frames pair by name."""

import pickle

import numpy as np
import pytest
from conftest import require_extra

import gromov
from gromov import Graph

pd = require_extra("pandas")
pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(0)
FRAMES = [
    pd.DataFrame(RNG.integers(0, 3, (n, 3)) + np.array([0, 10, 20]), columns=[*"bca"])
    for n in (4, 5, 6, 5)
]
MIXED = [frame[[*order]] for frame, order in zip(FRAMES, ["bca", "acb", "cba", "abc"], strict=True)]


def graphs(frames, data="features"):
    return [Graph.from_points(np.arange(len(frame)) ** 2, **{data: frame}) for frame in frames]


@pytest.mark.parametrize("data", ["features", "labels"])
@pytest.mark.parametrize(
    "measure",
    [
        lambda gs: gromov.fused_gromov_wasserstein(*gs[:2], alpha=0).cost,
        lambda gs: gromov.lower_bound(*gs[:2]),
        lambda gs: gromov.match(*gs[:2], alpha=0).cost,
        lambda gs: gromov.pairwise(iter(gs), alpha=0).cost,
        lambda gs: gromov.pairwise(gs[:1], gs[1:], alpha=0).cost,
        lambda gs: gromov.nearest(gs[0], gs[1:], 2, alpha=0).cost,
        lambda gs: gromov.pairwise([gromov.barycenter(gs, 3).graph, *gs], alpha=0).cost,
        lambda gs: gromov.barycenter(gs[:2], init=gs[2]).cost,
        lambda gs: gromov.GraphKMeans(2, n_init=1, alpha=0).fit(gs[:3]).transform(gs[3:]),
        lambda gs: gromov.pairwise([gromov.sample(g, 2) for g in gs], alpha=0).cost,
        lambda gs: gromov.pairwise(pickle.loads(pickle.dumps(gs)), alpha=0).cost,
    ],
)
def test_the_order_of_a_graphs_columns_changes_no_cost(measure, data):
    expected = measure(graphs([frame.to_numpy() for frame in FRAMES], data))
    np.testing.assert_allclose(measure(graphs(MIXED, data)), expected)


def test_a_store_holds_the_aligned_costs(tmp_path):
    require_extra("zarr")
    stored = gromov.pairwise(graphs(MIXED), alpha=0, out=tmp_path / "run.zarr")
    np.testing.assert_allclose(stored.cost, gromov.pairwise(graphs(FRAMES), alpha=0).cost)


def test_a_graph_keeps_its_order_and_pairs_with_an_array_by_position():
    named, plain = graphs([MIXED[1], MIXED[1].to_numpy()])
    np.testing.assert_array_equal(named.features, MIXED[1])
    assert gromov.fused_gromov_wasserstein(named, plain).cost == 0
    with pytest.raises(ValueError, match="unclear which to pair"):
        gromov.pairwise([named, plain, *graphs(FRAMES)])


def test_other_names_warn_only_where_the_columns_are_compared():
    renamed = FRAMES[0].add_suffix("2")
    g, h = graphs([FRAMES[0], renamed])
    with pytest.warns(UserWarning, match=r"features with the columns .*'a2'.* by position"):
        assert gromov.fused_gromov_wasserstein(g, h).cost == 0
    with pytest.warns(UserWarning, match="points with the columns"):
        gromov.wasserstein(FRAMES[0], renamed)
    gromov.gromov_wasserstein(g, h)
    gromov.fused_gromov_wasserstein(g, h, feature_cost=np.ones((4, 4)))
    gromov.sliced_gromov_wasserstein(FRAMES[0], renamed)


def test_names_pair_in_any_letter_case():
    mouse = pd.DataFrame([[1, 2, 3, 4], [5, 6, 7, 9]], columns=["Actb", "Cd4", "Xist", "F3"])
    human = mouse.rename(columns=str.upper).iloc[:, ::-1]
    assert gromov.fused_gromov_wasserstein(*graphs([mouse, human])).cost == 0
    assert gromov.wasserstein(mouse, human).cost == 0
    with pytest.warns(UserWarning, match="comparing the 4 features"):
        result = gromov.fused_gromov_wasserstein(
            *graphs([mouse, (human + 1).assign(TP53=9)]), alpha=0
        )
    assert result.cost == 4


def test_the_case_tells_apart_what_one_table_has_twice():
    fly = pd.DataFrame([[1, 2, 3]], columns=["Dl", "dl", "w"])
    with pytest.warns(UserWarning, match="comparing the 2 features"):
        assert gromov.fused_gromov_wasserstein(*graphs([fly, fly[["w", "dl"]]])).cost == 0


def test_the_order_of_a_clouds_columns_changes_no_cost():
    assert gromov.wasserstein(*MIXED[:2]).cost == gromov.wasserstein(*FRAMES[:2]).cost
    assert (gromov.sliced_pairwise(MIXED).cost == gromov.sliced_pairwise(FRAMES).cost).all()
    for sliced in (gromov.sliced_wasserstein, gromov.sliced_gromov_wasserstein):
        found, expected = sliced(*MIXED[::3], gradients=True), sliced(*FRAMES[::3], gradients=True)
        assert found.cost == expected.cost
        np.testing.assert_array_equal(found.y_gradient, expected.y_gradient[:, [2, 0, 1]])
