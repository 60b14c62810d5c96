"""`align` on the poses of four animals, whole and damaged."""

import io
import time
import zipfile
from collections.abc import Callable
from functools import cache, partial
from itertools import combinations, permutations
from typing import Any

import numpy as np
import trimesh
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import gromov
from benchmarks._damage import DAMAGES, Array
from benchmarks._measure import DATA, Rows, duration, print_table
from gromov._align.recipe import main_partners

POSES = {
    "cat": ["cat0", "cat1", "cat2"],
    "man": ["david0", "david1", "david6"],
    "centaur": ["centaur0", "centaur1", "centaur2"],
    "horse": ["horse0", "horse5", "horse10"],
}
DAMAGED = [("centaur0", "centaur1"), ("horse0", "horse5")]
STRIDE = 5  # Of the template's points.


class Pose:
    def __init__(self, name: str) -> None:
        with zipfile.ZipFile(DATA / "tosca.zip") as archive:
            off, *tables = (
                io.BytesIO(archive.read(f"{name}.{end}")) for end in ("off", "vts", "sym.vts")
            )
        self.mesh = trimesh.load_mesh(off, "off", process=False)
        self.template, self.mirrored = (np.loadtxt(own, int)[::STRIDE] - 1 for own in tables)
        ends, lengths = self.mesh.edges_unique, self.mesh.edges_unique_length
        self.graph = gromov.Graph.from_edges(ends, lengths=lengths, weights=self._areas())
        edges = csr_array((100 * lengths / self.mesh.area**0.5, ends.T), (len(self.graph),) * 2)
        self.paths = dijkstra(edges, directed=False, indices=self.template).astype(np.float32)

    def _areas(self) -> Array:
        return np.bincount(self.mesh.faces.ravel(), np.repeat(self.mesh.area_faces, 3))


pose = cache(Pose)


def errors(a: Pose, b: Pose, partners: Array) -> tuple[float, float]:
    """As it is, and if it were meant to swap left and right."""
    own, mirrored = (b.paths[np.arange(len(of)), partners[of]] for of in (a.template, a.mirrored))
    return float(own.mean()), float(mirrored.mean())


def once(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def measured(a: Pose, b: Pose, work: Callable[[], Any]) -> list[float]:
    seconds, result = once(work)
    return [*errors(a, b, main_partners(result.plan)), seconds]


def whole() -> Rows:
    tables = []
    for animal, names in POSES.items():
        poses = [*map(pose, names)]
        ours = [
            measured(a, b, partial(gromov.align, a.mesh, b.mesh, n_jobs=1))
            for a, b in permutations(poses, 2)
        ]
        solve = partial(gromov.gromov_wasserstein, method="multiscale", n_jobs=1)
        plain = [
            measured(a, b, partial(solve, a.graph, b.graph)) for a, b in combinations(poses, 2)
        ]
        tables.append((ours, plain))
        yield [animal, *summary(ours), *summary(plain)]
    yield ["all", *(cell for own in zip(*tables, strict=True) for cell in summary(np.vstack(own)))]


def summary(table: Any) -> list[str]:
    error, mirrored, seconds = np.transpose(table)
    flipped = f"{np.sum(mirrored < error)} of {len(error)}"
    return [f"{error.mean():.2f}", f"{error.max():.2f}", flipped, duration(seconds.mean())]


def damaged() -> Rows:
    for name, damage in DAMAGES.items():
        cells, rng = [], np.random.default_rng(0)
        for a, b in (map(pose, names) for names in DAMAGED):
            vertices = b.mesh.vertices / b.mesh.area**0.5
            points, faces = damage(vertices, b.mesh.faces, rng)
            scan = trimesh.Trimesh(Rotation.random(None, rng).apply(points), faces, process=False)
            found = gromov.align(a.mesh, scan, n_jobs=1)
            error, mirrored = errors(a, b, KDTree(vertices).query(points[found.partners])[1])
            cells += [f"{min(error, mirrored):.2f}{', flipped' * (mirrored < error)}"]
            cells += [f"{found.confidence.mean():.2f}"]
        yield [name, *cells]


def main() -> None:
    rest = ["worst", "flipped", "time"]
    print_table(["animal", "error", *rest, "plain GW's error", *rest], whole())
    print_table(
        ["damage", "centaur's error", "confidence", "horse's error", "confidence"], damaged()
    )


if __name__ == "__main__":
    main()
