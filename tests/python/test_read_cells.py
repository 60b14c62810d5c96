"""AnnData, in memory and as .h5ad, and tables of counts."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from conftest import require_extra

import gromov
from gromov import Graph

COUNTS = np.array([[1, 0, 2], [0, 3, 0], [4, 0, 5], [0, 0, 6]])
PLACES = np.array([[0.5, 0], [3, 4], [1, 1.5], [7, 2]])
TABLE = "spot,Actb,X,Src,kind\na,1,0,2,t\nb,0,3,0,s\nc,4,0,5,t\nd,0,0,6,s\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=[np.array, scipy.sparse.csr_matrix, scipy.sparse.csc_matrix])
def adata(request):
    data = require_extra("anndata").AnnData(request.param(COUNTS.astype(np.float32)))
    data.obs_names, data.var_names = list("abcd"), ["Actb", "Gapdh", "Src"]
    data.obs["kind"], data.obs["depth"] = list("tsts"), [1.0, 2, 3, 4]
    data.obsm["spatial"], data.obsm["X_pca"] = PLACES, -PLACES
    data.layers["doubled"] = data.X * 2
    return data


def in_memory(adata, **options):
    return Graph.from_anndata(adata, **options)


def from_file(adata, **options):
    adata.write_h5ad("cells.h5ad")
    return gromov.read("cells.h5ad", **options)[0]


@pytest.mark.parametrize("load", [in_memory, from_file])
def test_anndata(adata, load):
    g = load(adata, labels="kind", weights="depth")
    assert list(g.node_names) == list("abcd") and g.labels.tolist() == list("tsts")
    assert (g.points == PLACES).all() and (g.features == COUNTS).all()
    assert g.weights == pytest.approx([0.1, 0.2, 0.3, 0.4])
    assert g._columns["features"] == ("Actb", "Gapdh", "Src")
    assert (load(adata, features="doubled").features == 2 * COUNTS).all()
    assert (load(adata, features=["Src", "Actb"]).features == COUNTS[:, [2, 0]]).all()
    assert load(adata, features=["depth", "Src"]).features[2].tolist() == [3, 5]
    assert (load(adata, coordinates="X_pca").points == -PLACES).all()
    assert load(adata, features=[]).features is None
    counts_as_points = load(adata, coordinates="X")
    assert (counts_as_points.points == COUNTS).all() and counts_as_points.features is None


@pytest.mark.parametrize("load", [in_memory, from_file])
def test_anndata_errors_name_what_there_is(adata, load):
    with pytest.raises(ValueError, match=r"no gene or column 'Myc'.*layers: doubled"):
        load(adata, features=["Src", "Myc"])
    with pytest.raises(ValueError, match="'kind' of obs holds no numbers"):
        load(adata, features="kind")
    adata.obs["kind"] = adata.obs["kind"].astype("category").cat.remove_categories("s")
    with pytest.raises(ValueError, match="'b' has no 'kind'"):
        load(adata, labels="kind")
    del adata.obsm["spatial"]
    with pytest.raises(ValueError, match=r"no coordinates.*obsm: X_pca"):
        load(adata)


def test_anndata_as_a_neighbour_graph(adata):
    g = Graph.from_anndata(adata, neighbors=2, metric="cityblock")
    assert (
        g.structure == Graph.from_points(PLACES, neighbors=2, metric="cityblock").structure
    ).all()
    assert (g.structure != Graph.from_points(PLACES).structure).any()


def test_values_in_place_of_names_and_a_backed_object(adata):
    adata.write_h5ad("cells.h5ad")
    backed = require_extra("anndata").read_h5ad("cells.h5ad", backed="r")
    g = Graph.from_anndata(backed, coordinates=2 * PLACES, labels=list("wxyz"))
    assert (g.points == 2 * PLACES).all() and (g.features == COUNTS).all()
    assert g.labels.tolist() == list("wxyz")


def test_repeated_genes_stay_apart(adata):
    adata.var_names = ["A", "A", "A-1"]
    assert Graph.from_anndata(adata)._columns["features"] == ("A", "A-2", "A-1")


@pytest.mark.parametrize("load", [in_memory, from_file])
def test_a_large_sparse_matrix_is_never_made_dense(load):
    size = 10_000
    adata = require_extra("anndata").AnnData(scipy.sparse.identity(size, format="csr"))
    adata.obsm["spatial"] = np.zeros((size, 2))
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="10,000 × 10,000 values is past the limit"):
            load(adata)
        assert load(adata, features=["7", "3"]).features[3].tolist() == [0, 1]
        assert tracemalloc.get_traced_memory()[1] < size * size
    finally:
        tracemalloc.stop()


def test_a_file_that_is_no_anndata():
    require_extra("anndata")
    Path("cells.h5ad").write_text("x,y\n")
    with pytest.raises(ValueError, match=r"cells\.h5ad: it cannot be read as AnnData"):
        gromov.read("cells.h5ad")


@pytest.mark.parametrize(
    ("counts", "places"),
    [
        (TABLE, "0.5,0\n3,4\n1,1.5\n7,2\n"),
        (TABLE, "barcode;x;y\nd;7;2\nb;3;4\nunused;9;9\na;0,5;0\nc;1;1,5\n"),
        (",a,b,c,d\nActb,1,0,4,0\nX,0,3,0,0\nSrc,2,0,5,6\n", ",x,y\nd,7,2\nb,3,4\na,.5,0\nc,1,1.5"),
    ],
)
def test_counts_with_a_table_of_coordinates(counts, places):
    Path("s_counts.csv").write_text(counts)
    Path("s_coordinates.csv").write_text(places)
    for (g,) in (
        gromov.read(".", format="counts"),
        gromov.read("s_counts.csv", format="counts", node_table="s_coordinates.csv"),
    ):
        assert list(g.node_names) == list("abcd")
        assert (g.points == PLACES).all() and (g.features == COUNTS).all()
        assert g._columns["features"] == ("Actb", "X", "Src")
    (g,) = gromov.read(".", format="counts", features=["Src"])
    assert (g.features == COUNTS[:, 2:]).all()


def test_counts_with_their_own_coordinates():
    Path("s.csv").write_text("id,x,y,X,Src,cluster\n1,0,0,5,6,1\n2,3,4,7,8,2\n")
    (g,) = gromov.read("s.csv", format="counts", labels="cluster")
    assert g.features.tolist() == [[5, 6], [7, 8]] and g.structure[0, 1] == 5
    assert list(g.node_names) == [1, 2] == g.labels.tolist()
    Path("s.csv").write_text("Src,x,y,id\n5,0,0,a\n7,3,4,b\n")
    assert list(gromov.read("s.csv", format="counts")[0].node_names) == ["a", "b"]
    Path("s.csv").write_text("spot,x,y,Src\n5,0,0,1\n7,3,4,2\n")
    assert gromov.read("s.csv", format="counts")[0].features.tolist() == [[1], [2]]


@pytest.mark.parametrize(
    ("counts", "places", "message"),
    [
        (TABLE, None, "it has no coordinates"),
        (TABLE, "0.5,0\n3,4\n", "4 rows, but coordinates for 2"),
        (TABLE, "id,x,y\na,0,0\nb,0,1\nc,1,0\n", "coordinates lacks 'd'"),
        (TABLE.replace("0,3", "0,"), "0.5,0\n3,4\n1,1\n7,2\n", "line 3, column X is empty"),
        ("1,2\n3,4\n", "0.5,0\n3,4\n", "counts need a header"),
    ],
)
def test_bad_counts(counts, places, message):
    Path("s.csv").write_text(counts)
    if places:
        Path("s_coor.csv").write_text(places)
    with pytest.raises(ValueError, match=message):
        gromov.read(".", format="counts")
