"""The recipe for meshes, on a generated creature whose two sides are alike, and on real scans."""

import shutil
from types import SimpleNamespace as Mesh

import numpy as np
import pytest
from conftest import require_extra
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import ConvexHull, Delaunay, KDTree
from scipy.spatial.transform import Rotation

import gromov
from gromov import _core
from gromov._align.mesh_repair import distinct_edges, face_vectors, lengths_of, repaired, sides
from gromov._align.mesh_surface import surface_of

LIMBS = [([0, 0.3, 1], 0.9), ([1, 0.5, 0.2], 1.3), ([0.5, 0.4, -1], 0.7), ([0, -1, -0.4], 0.5)]
MIRROR = np.array([-1, 1, 1])
TURN = Rotation.from_rotvec([1, -2, 0.5]).as_matrix()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ball(size, seed):
    """Points of a sphere, which are the true places, and faces that look outwards."""
    k, rng = np.arange(size) + 0.5, np.random.default_rng(seed)
    z, angle = 1 - 2 * k / size, k * np.pi * (3 - 5**0.5)
    places = np.c_[np.sqrt(1 - z**2)[:, None] * np.c_[np.cos(angle), np.sin(angle)], z]
    places = rng.permutation(Rotation.from_rotvec(rng.normal(size=3)).apply(places))
    faces = ConvexHull(places).simplices
    faces = np.where(np.linalg.det(places[faces])[:, None] > 0, faces, faces[:, ::-1])
    return Mesh(vertices=places, faces=faces, places=places)


def creature(size, seed, bend=0.0):
    mesh = ball(size, seed)
    folded = np.c_[abs(mesh.places[:, 0]), mesh.places[:, 1:]]
    radii = sum(n * np.exp(12 * (folded @ to / np.linalg.norm(to) - 1)) for to, n in LIMBS)
    points = mesh.places * (0.6 + radii[:, None])
    mesh.vertices = Rotation.from_rotvec(bend * points[:, 2:] * [0, 1, 0]).apply(points)
    return mesh


def error(a, b, partners, side=1):
    """On the sphere. Neighbours lie 0.15 apart there, and the wrong side is off by 1."""
    return np.linalg.norm(a.places * side - b.places[partners], axis=1).mean()


@pytest.fixture(scope="module")
def posed():
    a, b = creature(550, 0), creature(700, 1, bend=0.25)
    a.vertices = 40 * a.vertices @ TURN + 100
    b.vertex_attributes = {"part": np.where(b.places[:, 0] > 0, "left", "right")}
    b.visual = Mesh(kind="vertex", vertex_colors=(127 * (1 + b.places)).astype(np.uint8))
    steps = []
    found = gromov.align(a, b, transfer="part", progress=lambda *step: steps.append(step))
    return a, b, found, steps


def test_pose_scale_and_sampling_do_not_matter(posed):
    a, b, found, steps = posed
    assert error(a, b, found.partners) < 0.12
    assert found.options["kind"] == "mesh" and found.options["motion"] == "similarity"
    assert found.scores["related"] and found.scores["mirrored"] is False
    assert found.confidence.mean() > 0.8
    assert np.linalg.norm(found.points - b.vertices[found.partners], axis=1).mean() < 0.2
    assert steps == [(k, 5) for k in range(1, 6)]


def test_colours_and_labels_are_carried_into_a_ply(posed):
    require_extra("matplotlib")
    a, _, found, _ = posed
    is_left = a.places[:, 0] > 0
    assert np.mean((found.transfer("part") == "left") == is_left) > 0.95
    assert {"a_aligned.ply", "b_aligned.ply", "alignment.png"} <= {p.name for p in found.save("o")}
    saved = require_extra("trimesh").load("o/a_aligned.ply", process=False)
    assert np.allclose(saved.vertices, found.points) and (saved.faces == a.faces).all()
    assert abs(saved.visual.vertex_colors[:, :3] - 127 * (1 + a.places)).mean() < 10
    own = gromov.read("o/a_aligned.ply", labels=["partner", "part"])[0].labels.astype(float)
    assert (own[:, 0] == found.partners).all() and np.mean((own[:, 1] == 0) == is_left) > 0.95


def damaged(mesh, seed):
    """With holes, cut in two, a cracked seam, debris, and faces that are bad in every way."""
    rng, points, faces = np.random.default_rng(seed), mesh.vertices, mesh.faces
    centres = mesh.places[faces].mean(axis=1)
    is_kept = KDTree(rng.choice(mesh.places, 6)).query(centres)[0] > 0.15
    is_kept &= np.ptp(np.sign(mesh.places[faces, 2] + 0.3), axis=1) == 0
    faces = (faces + len(points) * (centres[:, :1] > 0.2))[is_kept]
    points = np.vstack([points, points + 1e-3, 9 + 0.01 * np.eye(3)])
    speck = len(points) - np.array([[1, 2, 3]])
    faces = np.vstack([faces, faces[:20], faces[20:40, [0, 0, 1]], speck])
    faces = np.where(rng.random((len(faces), 1)) < 0.5, faces, faces[:, ::-1])
    places = np.vstack([mesh.places, mesh.places, np.eye(3)])
    return Mesh(vertices=points, faces=faces, places=places)


def test_a_damaged_scan_is_matched_by_its_own_vertex_numbers():
    a, b = damaged(creature(900, 2), 0), creature(550, 3, bend=0.2)
    found = gromov.align(a, b)
    used = np.unique(a.faces)[:-3]
    assert error(Mesh(places=a.places[used]), b, found.partners[used]) < 0.15
    assert (found.partners[-3:] == -1).all() and not found.confidence[-3:].any()


@pytest.mark.parametrize("seed", range(5))
def test_every_face_of_a_damaged_ball_comes_to_look_outwards(seed):
    mesh = damaged(ball(900, seed), seed)
    skin, _ = repaired(mesh.vertices, mesh.faces)
    assert skin.is_oriented and (np.linalg.det(skin.points[skin.faces]) > 0).all()
    assert skin.areas.sum() == pytest.approx(4 * np.pi, rel=0.08)


@pytest.mark.parametrize(("size", "has_faces"), [(100, True), (7000, True), (1500, False)])
def test_the_eigenfunctions_of_a_ball_are_its_harmonics_at_any_resolution(size, has_faces):
    mesh = ball(size, 0)
    surface = surface_of(
        mesh.vertices, mesh.faces if has_faces else mesh.faces[:0], counts_turns=has_faces
    )
    first = surface.spread @ surface.basis[:, 1:4]
    assert abs(first @ np.linalg.lstsq(first, mesh.places)[0] - mesh.places).mean() < 0.04
    assert surface.unit**2 == pytest.approx(4 * np.pi, rel=0.05 if has_faces else 0.2)


def test_cells_hold_the_vertices_nearest_to_ever_farther_sites():
    mesh = creature(300, 0)
    ends = distinct_edges(sides(mesh.faces))
    sites, cells = _core.surface_cells(mesh.vertices, ends, 20)
    graph = csr_array((lengths_of(mesh.vertices, ends), ends.T.astype(np.int32)), (300, 300))
    paths = dijkstra(graph, directed=False, indices=sites)
    assert cells == paths.argmin(axis=0).tolist()
    assert sites[1:] == np.minimum.accumulate(paths).argmax(axis=1)[:-1].tolist()


def test_a_bare_cloud_leaves_the_side_open():
    a, b = creature(900, 4), creature(550, 5)
    found = gromov.align(a.vertices, b)
    assert min(error(a, b, found.partners, side) for side in (1, MIRROR)) < 0.2
    assert found.scores["mirrored"] is None and found.scores["related"]
    assert found.confidence[abs(a.vertices[:, 0]) > 0.5].max() <= 0.5


def test_two_clouds_in_different_poses_are_taken_for_scans():
    a, b = creature(2500, 4), creature(2500, 5, bend=0.8)
    found = gromov.align(a.vertices, b.vertices)
    assert found.options["kind"] == "mesh"
    # So strong a bend stretches the surface too.
    assert min(error(a, b, found.partners, side) for side in (1, MIRROR)) < 0.45


def test_landmarks_win_over_the_orientation():
    a, b = creature(550, 6), creature(550, 7)
    i, j = (np.argmax(side * mesh.vertices[:, 0]) for side, mesh in ((1, a), (-1, b)))
    found = gromov.align(a, b, landmarks=[(i, j)], motion="smooth")
    assert found.partners[i] == j and found.scores["mirrored"]
    assert error(a, b, found.partners, MIRROR) < 0.12
    assert np.linalg.norm(found.apply(a.vertices) - a.vertices * MIRROR, axis=1).mean() < 0.08


@pytest.mark.parametrize("side", [1, -1])
def test_the_winding_of_a_flat_sheet_tells_its_side(side):
    grid = np.mgrid[-1:1:21j, 0:3:26j].reshape(2, -1).T
    points = grid * np.c_[1 + grid[:, 1] / 3, np.ones(len(grid))]
    a = Mesh(vertices=points, faces=Delaunay(grid).simplices)
    found = gromov.align(a, Mesh(vertices=points, faces=a.faces[:, ::side]))
    assert abs(points[found.partners] - points * [side, 1]).mean() < 0.05


def test_an_exact_mirror_image_is_matched_by_its_sides_unless_reflection_is_allowed():
    a = creature(550, 0)
    b = Mesh(vertices=a.vertices * MIRROR, faces=a.faces, places=a.places * MIRROR)
    with pytest.warns(UserWarning, match="better as a mirror image"):
        assert error(a, b, gromov.align(a, b).partners) < 0.12
    found = gromov.align(a, b, reflection=True)
    assert found.scores["mirrored"] and np.allclose(found.points, b.vertices)


def test_graphs_of_edges_get_their_faces_back():
    meshes = creature(550, 8), creature(550, 9)
    for name, mesh in zip("ab", meshes, strict=True):
        rows = [("v", *row) for row in mesh.vertices] + [("f", *row) for row in mesh.faces + 1]
        np.savetxt(f"{name}.obj", rows, "%s")
    found = gromov.align(*gromov.read(["a.obj", "b.obj"]))
    assert error(*meshes, found.partners) < 0.12 and found.options["motion"] == "rigid"


def test_a_ball_is_unrelated_to_a_creature_and_fits_a_ball_in_many_ways():
    with pytest.warns(UserWarning, match="look unrelated"):
        found = gromov.align(creature(550, 0), ball(550, 1), ball(550, 2))
    assert not found.scores["related"] and not found.confidence.any()
    assert found.pairs[1].scores["related"] and found.pairs[1].confidence.mean() < 0.3


def test_two_poses_of_a_man(data_dir):
    shutil.unpack_archive(data_dir / "tosca.zip")
    found = gromov.align("david1.off", "david6.off")
    b, truth = gromov.read("david6.off")[0], [np.loadtxt(f"david{k}.vts", int) - 1 for k in (1, 6)]
    gaps = np.linalg.norm(b.points[found.partners[truth[0]]] - b.points[truth[1]], axis=1)
    area = np.linalg.norm(face_vectors(b.points, found._specimens[1].faces), axis=1).sum()
    assert gaps.mean() < 0.025 * area**0.5
