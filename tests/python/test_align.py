"""What `align` and `Alignment` do for every kind of input."""

import json
import pickle

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from conftest import require_extra
from scipy.spatial import Delaunay
from scipy.spatial.transform import Rotation

import gromov
from gromov import Graph

POINTS = np.random.default_rng(0).exponential(size=(40, 3)) * [3, 2, 1]
ORDER = np.random.default_rng(1).permutation(40)
TURN = Rotation.from_rotvec([1, 2, 0.5]).as_matrix()
MOVED = POINTS[ORDER] @ TURN * 30 + 7


@pytest.fixture(scope="module")
def found():
    return gromov.align(MOVED, POINTS)


def test_a_copy_in_another_unit_is_laid_back(found):
    assert found.options == {
        "kind": "points",
        "overlap": 1,
        "motion": "similarity",
        "reflection": False,
    }
    assert (found.partners == ORDER).all() and (found.confidence > 0.9).all()
    assert found.points == pytest.approx(POINTS[ORDER]) and found.scores["rmsd"] < 1e-9
    assert found.plan.sum(axis=1) == pytest.approx(1 / 40) and found.plans == [found.plan]


def test_other_points_move_alike(found):
    others = np.arange(12.0).reshape(2, 2, 3)
    assert found.apply(others @ TURN * 30 + 7) == pytest.approx(others)
    assert (found.apply(others, of="b") == others).all()
    with pytest.raises(ValueError, match="needs 3 coordinates"):
        found.apply([[1, 2]])
    with pytest.raises(ValueError, match="position among a, b"):
        found.apply(others, of=2)


def test_a_pickle_keeps_all(found, tmp_path):
    copy = pickle.loads(pickle.dumps(found))
    assert (copy.transfer(np.arange(40)) == ORDER).all()
    assert "partners.csv" in [path.name for path in copy.save(tmp_path)]
    assert json.loads((tmp_path / "summary.json").read_text())["options"] == found.options


def test_a_notebook_shows_names_as_text():
    a, b = (Graph.from_edges([("<b>", "x"), ("x", "y"), ("y", "z"), ("x", "w")]) for _ in "ab")
    page = gromov.align(a, b)._repr_html_()
    assert "&lt;b&gt;" in page and "<b>" not in page and "confidence" in page


def test_a_noisy_copy_gets_the_partners_of_an_assignment():
    rng = np.random.default_rng(0)
    y = rng.normal(size=(120, 2)) * [2, 1]
    x = y + rng.normal(0, 0.04, y.shape)
    best = gromov.wasserstein(x, y).plan.argmax(axis=1)
    assert np.mean(gromov.align(x[:, ::-1] * 9, y).partners == best) > 0.95


def test_a_copy_with_labels_keeps_its_own_points():
    labels = POINTS[:, 0] > 2
    a, b = Graph.from_points(MOVED, labels=labels[ORDER]), Graph.from_points(POINTS, labels=labels)
    found = gromov.align(a, b)
    assert (found.partners == ORDER).all() and found.scores["rmsd"] < 1e-9


def test_unlike_shapes_are_reported():
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, 7, 80)
    ring = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    with pytest.warns(UserWarning, match="look unrelated"):
        found = gromov.align(ring, rng.random((80, 3)))
    assert not found.scores["related"] and found.confidence.max() <= 0.25


def test_data_frames_keep_their_names_and_columns():
    pandas = require_extra("pandas")
    a, b = (pandas.DataFrame(own, columns=[*"xyz"]) for own in (MOVED, POINTS))
    b["kind"], b["depth"] = np.where(POINTS[:, 0] > 2, "far", None), POINTS[:, 2]
    b.index = [f"n{k}" for k in range(40)]
    before = b.copy()
    found = gromov.align(a, b, landmarks=[(0, f"n{ORDER[0]}")])
    assert (found.transfer("kind") == np.where(POINTS[ORDER, 0] > 2, "far", None)).all()
    assert found.transfer("depth") == pytest.approx(POINTS[ORDER, 2]) and b.equals(before)


def test_many_columns_beside_the_axes_are_genes():
    frame = require_extra("pandas").DataFrame(np.cos(POINTS @ np.arange(30).reshape(3, 10) / 40))
    a, b = (frame.assign(x=unit * POINTS[:, 0], y=unit * POINTS[:, 1]) for unit in (3, 1))
    found = gromov.align(a.iloc[ORDER, ::-1], b)
    assert found.options["kind"] == "tissue" and (found.partners == ORDER).all()


def test_meshes_of_any_size_are_matched():
    trimesh = require_extra("trimesh")
    faces = Delaunay(POINTS[:, :2]).simplices
    a, b = (trimesh.Trimesh(p, faces, process=False) for p in (POINTS @ TURN * 100, POINTS))
    found = gromov.align(a, b)
    assert found.options["kind"] == "mesh" and (found.partners == range(40)).all()
    assert found.points == pytest.approx(POINTS) and found.options["motion"] == "similarity"
    assert (gromov.align([a, b], **found.options).points == found.points).all()


def test_networks_get_the_matching_of_match_and_doubt_their_twins():
    b = nx.gnm_random_graph(30, 70, seed=1)
    b.add_edges_from([(0, 30), (0, 31)])
    nx.set_node_attributes(b, dict(b.degree), "degree")
    a = nx.Graph()
    a.add_nodes_from(reversed([*b]))
    a.add_edges_from(b.edges)
    found = gromov.align(a, b)
    pairs = gromov.match(Graph.from_networkx(a), Graph.from_networkx(b)).pairs
    assert found.partners.tolist() == [j for _, j in pairs] and found.points is None
    assert found.transfer("degree").tolist() == [degree for _, degree in a.degree]
    assert found.confidence[:2].tolist() == [0.5, 0.5] and np.median(found.confidence) > 0.99
    assert (gromov.align(a, b, **found.options).partners == found.partners).all()
    matrices = (nx.to_scipy_sparse_array(each) for each in (a, b))
    assert gromov.align(*matrices).scores["related"]


def test_molecules_are_matched_atom_by_atom():
    chem = require_extra("rdkit.Chem")
    found = gromov.align(chem.MolFromSmiles("NCC(O)Cl"), chem.MolFromSmiles("ClC(CN)O"))
    assert found.options["kind"] == "molecule" and found.partners.tolist() == [3, 2, 1, 4, 0]


def test_an_option_of_the_problem_gives_that_problem():
    x, y = POINTS[:20], POINTS[15:]
    found = gromov.align(x, y, q=1.5, motion="rigid", reflection=True)
    result = gromov.gromov_wasserstein(Graph.from_points(x), Graph.from_points(y), q=1.5)
    assert (found.plan != result.plan).nnz == 0


def test_progress_can_stop_the_work():
    def stop(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gromov.align(MOVED, POINTS, progress=stop)


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        ((POINTS, nx.path_graph(4)), {}, "a looks like points and b looks like network.*kind"),
        ((1 - np.eye(5), 1 - np.eye(5)), {}, "matrix of distances.*kind"),
        ((POINTS,), {}, "two graphs or more"),
        ((POINTS, {}), {}, "b must be a path"),
        ((POINTS, POINTS * np.nan), {}, "b: .*NaN"),
        ((POINTS, POINTS), {"kind": "slices"}, "kind must be one of tissue"),
        ((POINTS, POINTS), {"overlap": 1.5}, "overlap must be above 0"),
        ((POINTS, POINTS), {"motion": "bent"}, "motion must be one of"),
        ((POINTS, POINTS), {"colour": 1}, "unexpected keyword argument 'colour'"),
        ((POINTS, POINTS), {"motion": "smooth", "q": 1}, "smooth motion is only for"),
        ((POINTS, POINTS), {"landmarks": [(0, 99)]}, "no node"),
        ((scipy.sparse.eye(4, 9), POINTS), {"kind": "tissue"}, "a has no coordinates"),
    ],
)
def test_bad_input_is_named(inputs, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        gromov.align(*inputs, **options)
