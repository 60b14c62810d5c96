"""Spots with their genes and places: joined tables, the output of 10x, and several slides."""

import gzip
import io
import shutil
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from conftest import require_extra
from damage import refusals_among_damaged

import gromov
from gromov import Graph

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

TABLE = "cell,Cd4,Cd8a / c1,1,0 / c2,0,5 / c3,2,2"
COUNTS = [[1, 0], [0, 5], [2, 2]]
PLACES = [[0, 0], [4, 1], [9, 9]]
VISIUM = "barcode,in_tissue,array_row,array_col,pxl_row_in_fullres,pxl_col_in_fullres / "
SPOTS = "c3,1,1,1,340,255 / c1,1,0,0,100,120 / c4,0,2,0,7,7 / c2,1,0,2,100,390"
PIXELS = [[120, 100], [390, 100], [255, 340]]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(path, text):
    """Takes " / " for a line break."""
    data = (text.replace(" / ", "\n") + "\n").encode()
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(gzip.compress(data) if path.endswith(".gz") else data)


def joined(counts, places, **options):
    save("s.csv", counts)
    save("s_coordinates.csv", places)
    return gromov.read(["s.csv", "s_coordinates.csv"], format="counts", **options)


@pytest.mark.parametrize(
    "counts",
    [
        TABLE,
        "Cd4,Cd8a,tag / 1,0,c1 / 0,5,c2 / 2,2,c3",
        ",kind,Cd4,tag,Cd8a / 0,u,1,c1,0 / 1,v,0,c2,5 / 2,w,2,c3,2",
        "gene,c1,c2,c3 / Cd4,1,0,2 / Cd8a,0,5,2",
        "c1,c2,c3,gene / 1,0,2,Cd4 / 0,5,2,Cd8a",
    ],
)
@pytest.mark.parametrize(
    "places",
    [
        "x,y,cell / 9,9,c3 / 0,0,c1 / 4,1,c2",
        "9,9,c3 / 0,0,c1 / 4,1,c2",
        ",area,x,whose,y / 0,1.5,9,c3,9 / 1,2.5,0,c1,0 / 2,3.5,4,c2,1",
        "layer,x_centroid,y_centroid,volume,label / a,9,9,1,c3 / b,0,0,1,c1 / c,4,1,1,c2",
    ],
)
def test_tables_are_joined_by_name_wherever_the_names_stand(counts, places):
    (g,) = joined(counts, places)
    assert list(g.node_names) == ["c1", "c2", "c3"]
    assert (g.points.tolist(), g.features.tolist()) == (PLACES, COUNTS)


@pytest.mark.parametrize(
    ("title", "places"),
    [
        ("cell", "x,y,cell / 9,9,13 / 0,0,11 / 4,1,12"),
        ("cell", "13,9,9 / 11,0,0 / 12,4,1"),
        ("object", "x,y,object / 9,9,13 / 0,0,11 / 4,1,12"),
    ],
)
def test_names_that_are_numbers(title, places):
    (g,) = joined(f"Cd4,Cd8a,{title} / 1,0,11 / 0,5,12 / 2,2,13", places)
    assert (g.points.tolist(), g.features.tolist()) == (PLACES, COUNTS)


def test_names_that_an_option_uses_still_join_the_tables():
    (g,) = joined(TABLE, "x,y,tag / 9,9,c3 / 0,0,c1 / 4,1,c2", labels="tag")
    assert (g.labels.tolist(), g.points.tolist()) == (["c1", "c2", "c3"], PLACES)


def test_slides_may_repeat_their_barcodes():
    a, b = joined(
        "sample,cell,Cd4 / A,c1,1 / A,c2,0 / B,c1,2 / B,c2,3",
        "sample,cell,x,y / B,c2,3,0 / B,c1,2,0 / A,c1,0,0 / A,c2,1,0",
    )
    assert (a.points[:, 0].tolist(), b.points[:, 0].tolist()) == ([0, 1], [2, 3])
    assert (b.name, list(b.node_names)) == ("B", ["c1", "c2"])


def test_row_numbers_are_no_names():
    (g,) = joined(TABLE, ",x,y / 0,0,0 / 1,4,1 / 2,9,9")
    assert (list(g.node_names), g.points.tolist()) == (["c1", "c2", "c3"], PLACES)


@pytest.mark.parametrize(
    ("counts", "places", "message"),
    [
        (TABLE, "x,y,tag / 9,9,s_c3 / 0,0,s_c1 / 4,1,s_c2", "c1, c2, c3.* has s_c3, s_c1"),
        (",AA,CC / Cd4,1,0", ",x,y / AA-1,0,0 / CC-1,1,1", "header AA, CC.* has AA-1, CC-1"),
        (TABLE, "x,y,cell / 9,9,c3 / 0,0,c1 / 4,1,c1", "lists 'c1' twice"),
        (TABLE, ",x,y,cell / 0,9,9,c3 / 1,0,0,c1 / 2,4,1,c7", "lacks 'c2'"),
        (TABLE, "cell,a,b,c,d / c1,1,0,1,1 / c2,1,2,0,5 / c3,1,4,4,4", "unclear which"),
    ],
)
def test_tables_that_do_not_fit_are_not_joined(counts, places, message):
    with pytest.raises(ValueError, match=message):
        joined(counts, places)


@pytest.mark.parametrize(
    ("names", "in_r"),
    [("AAAT-1 CCGA-1 GTTC-1", "AAAT.1 CCGA.1 GTTC.1"), ("1x2 3x4 5:6", "X1x2 X3x4 X5.6")],
)
def test_names_that_went_through_r(names, in_r):
    a, b, c = names.split()
    places = f"barcode,x,y / {c},9,9 / {a},0,0 / {b},4,1"
    (g,) = joined(",{},{},{} / Cd4,1,0,2 / Cd8a,0,5,2".format(*in_r.split()), places)
    assert (list(g.node_names), g.points.tolist()) == ([a, b, c], PLACES)
    (g,) = joined(",Cd4,Cd8a / {},1,0 / {},0,5 / {},2,2".format(*in_r.split()), places)
    assert (g.features.tolist(), g.points.tolist()) == (COUNTS, PLACES)


@pytest.mark.parametrize(
    "header",
    [
        VISIUM,
        "",
        ",tissue,row,col,imagerow,imagecol / ",
        ",V2,V3,V4,V5,V6 / ",
        "V1,V2,V3,V4,V5,V6 / ",
        "barcode,in_tissue,array_row,array_col,pxl_row,pxl_col / ",
    ],
)
def test_the_positions_of_visium(header):
    assert joined(TABLE, header + SPOTS)[0].points.tolist() == PIXELS
    (alone,) = gromov.read("s_coordinates.csv")
    assert (alone.node_names[0], alone.points[0].tolist()) == ("c3", PIXELS[2])
    Path("s_coordinates.csv").rename("s_tissue_positions_list.csv")
    assert gromov.read(".", format="counts")[0].points.tolist() == PIXELS


@pytest.mark.parametrize(
    "places",
    [
        "c1,1.0,0.0,0.0,100.0,120.0 / c2,1.0,0.0,2.0,100.0,390.0 / c3,1.0,1.0,1.0,340.0,255.0",
        "barcode,in_tissue,col,row / c1,1,120,100 / c2,1,390,100 / c3,1,255,340",
        "fov,cell,CenterX_local_px,CenterX_global_px,CenterY_global_px / 1,c1,5,120,100 / "
        "1,c2,6,390,100 / 2,c3,5,255,340",
    ],
)
def test_flags_and_fields_of_view_are_no_coordinates(places):
    assert joined(TABLE, places)[0].points.tolist() == PIXELS


def test_columns_that_r_named_can_be_chosen():
    (g,) = joined(TABLE, ",V2,V3,V4,V5,V6 / " + SPOTS, coordinates=["V3", "V4"])
    assert g.points.tolist() == [[0, 0], [0, 2], [1, 1]]


FEATURES = [
    ("E1", "Cd4", "Gene Expression"),
    ("E2", "Cd8a", "Gene Expression"),
    ("A1", "Cd4", "Antibody Capture"),
]
MEASURED = np.column_stack([COUNTS, [7, 8, 9]])


def save_matrix(start, ending="", features="features", counts=MEASURED):
    text = io.BytesIO()
    scipy.io.mmwrite(text, scipy.sparse.coo_array(counts.T), symmetry="general")
    save(f"{start}matrix.mtx{ending}", text.getvalue().decode())
    save(f"{start}{features}.tsv{ending}", "\n".join(map("\t".join, FEATURES)))
    save(f"{start}barcodes.tsv{ending}", "c1 / c2 / c3")


def save_hdf5(path):
    matrix = scipy.sparse.csr_array(MEASURED)
    with require_extra("h5py").File(path, "w") as file:
        for part in ("data", "indices", "indptr"):
            file[f"matrix/{part}"] = getattr(matrix, part)
        file["matrix/barcodes"] = [b"c1", b"c2", b"c3"]
        for k, part in enumerate(["id", "name", "feature_type"]):
            file[f"matrix/features/{part}"] = np.array([row[k] for row in FEATURES], dtype="S")


def assert_is_the_sample(g):
    assert (list(g.node_names), g._columns["features"]) == (["c1", "c2", "c3"], ("Cd4", "Cd8a"))
    assert (g.points.tolist(), g.features.tolist()) == (PIXELS, COUNTS)


@pytest.mark.parametrize(
    ("start", "ending", "positions"),
    [
        ("a.1/", "", "a.1/spatial/tissue_positions.csv"),
        ("a.1/filtered_feature_bc_matrix/", ".gz", "a.1/spatial/tissue_positions_list.csv"),
        ("a.1/outs/filtered_gene_bc_matrices/mm10/", "", "a.1/outs/spatial/tissue_positions.csv"),
        ("a.1_", ".gz", "a.1_tissue_positions_list.csv.gz"),
    ],
)
def test_a_sample_from_10x(start, ending, positions):
    save_matrix(f"in/{start}", ending, "genes" if "mm10" in start else "features")
    save(f"in/{positions}", VISIUM * ("list" not in positions) + SPOTS)
    for path in ("in", shutil.make_archive("packed", "zip", "in")):
        (g,) = gromov.read(path)
        assert g.name == "a.1"
        assert_is_the_sample(g)


@pytest.mark.parametrize(
    "layout",
    ["{id}\t{name}\t{lower}", "{name}\t{id}\t{kind}", "{kind}\t{id}\t{name}", "{name}\t{kind}"],
)
def test_features_in_any_order_and_case(layout):
    save_matrix("s/")
    save("s/spatial/tissue_positions.csv", VISIUM + SPOTS)
    rows = [
        layout.format(id=own.replace("E", "ENSMUSG0"), name=name, kind=kind, lower=kind.lower())
        for own, name, kind in FEATURES
    ]
    save("s/features.tsv", " / ".join(rows))
    assert_is_the_sample(gromov.read("s")[0])


def test_whole_outputs_of_space_ranger():
    for outs in ("a/outs", "b/outs"):
        save_matrix(f"{outs}/raw_feature_bc_matrix/", counts=2 * MEASURED)
        save(f"{outs}/spatial/tissue_positions.csv", VISIUM + SPOTS)
        for other in ("spatial/scalefactors_json.json", "analysis/pca/x.csv", "web_summary.html"):
            save(f"{outs}/{other}", "{}")
    save_matrix("a/outs/filtered_feature_bc_matrix/", ".gz")
    save_hdf5("b/outs/filtered_feature_bc_matrix.h5")
    data = gromov.read(".")
    assert (data.names, data.targets) == (["a", "b"], None)
    for g in data:
        assert_is_the_sample(g)


def test_choices_within_a_sample():
    save_matrix("s/")
    save("places.csv", "x,y,cell,kind / 9,9,c3,u / 0,0,c1,v / 4,1,c2,v")
    with pytest.raises(ValueError, match=r"no coordinates.*node_table.*--coordinates X"):
        gromov.read("s")
    assert gromov.read("s", coordinates="X")[0].points.tolist() == COUNTS
    assert gromov.read("s", node_table="places.csv")[0].points.tolist() == PLACES
    save("s/spatial/tissue_positions.csv", VISIUM + SPOTS)
    (g,) = gromov.read("s", node_table="places.csv", labels="kind", features=["A1", "CD8A"])
    assert (g.labels.tolist(), g.features.tolist()) == ([*"vvu"], [[7, 0], [8, 5], [9, 2]])
    with pytest.raises(ValueError, match=r"'Cd4' is both Gene Expression \(E1\) and Antibody"):
        gromov.read("s", features="Cd4")
    save("s/barcodes.tsv", "c1 / c2")
    with pytest.raises(ValueError, match=r"3 x 3, but features\.tsv has 3 rows and barcodes"):
        gromov.read("s")
    Path("s/features.tsv").unlink()
    with pytest.raises(ValueError, match=r"features\.tsv is missing"):
        gromov.read("s")


def test_a_damaged_sample_is_read_or_refused():
    save_matrix("s/")
    save("s/spatial/tissue_positions.csv", VISIUM + SPOTS)
    assert 0 < refusals_among_damaged(Path("s")) < 1


def test_damaged_counts_are_read_or_refused(tmp_path):
    joined(TABLE, "x,y,cell / 9,9,c3 / 0,0,c1 / 4,1,c2")
    assert 0 < refusals_among_damaged(tmp_path, format="counts") < 1


@pytest.fixture
def adata():
    data = require_extra("anndata").AnnData(scipy.sparse.csr_matrix(np.arange(12.0).reshape(6, 2)))
    data.obs_names, data.var_names = [*"abcdef"], ["CD4", "y"]
    data.obsm["spatial"] = np.repeat(PLACES, 2, axis=0)
    return data


def from_file(adata, **options):
    adata.write_h5ad("cells.h5ad")
    return gromov.read("cells.h5ad", **options)


def features_of(adata, names):
    """The same from memory and from a file."""
    g, (h,) = Graph.from_anndata(adata, features=names), from_file(adata, features=names)
    assert (g.features.tolist(), g._columns) == (h.features.tolist(), h._columns)
    return dict(zip(g._columns["features"], g.features[1].tolist(), strict=True))


@pytest.mark.parametrize(
    "column",
    ["sample", "library_id", "Slice ID", "orig.ident", "tissue_section", "img_ids", "which"],
)
def test_a_graph_for_each_slide(adata, column):
    adata.obs[column], adata.obs["kind"], adata.obs["donor"] = [*"ABABAB"], [*"uuvvww"], "d"
    if column == "which":
        adata.uns["spatial"] = {"A": {}, "B": {}}
    data = from_file(adata, labels="kind")
    assert data.names == ["A", "B"] and list(data["B"].node_names) == [*"bdf"]
    assert data["B"].points.tolist() == PLACES and data["B"].features[:, 0].tolist() == [2, 6, 10]
    assert data["B"].labels.tolist() == [*"uvw"]
    with pytest.raises(ValueError, match=rf"obs\['{column}'\] divides it into 2 slides"):
        Graph.from_anndata(adata)
    assert len(Graph.from_anndata(adata[adata.obs[column] == "A"])) == 3
    assert len(Graph.from_anndata(adata, coordinates=adata.obsm["spatial"])) == 6


def test_slides_that_share_their_space_stay_one_graph(adata):
    adata.obs["section"] = [1, 2] * 3
    adata.obsm["X_umap"], adata.obsm["spatial3d"] = np.eye(6, 2), np.eye(6, 3)
    for options in ({"coordinates": "X_umap"}, {"coordinates": "spatial3d"}, {"labels": "section"}):
        assert len(from_file(adata, **options)[0]) == len(Graph.from_anndata(adata, **options)) == 6


def test_slides_in_a_table_of_counts():
    save("s.csv", "sample,x,y,Cd4 / A,0,0,1 / B,0,0,2 / A,1,0,3 / B,1,0,4")
    data = gromov.read("s.csv", format="counts")
    assert {g.name: g.features.ravel().tolist() for g in data} == {"A": [1, 3], "B": [2, 4]}


def test_a_name_that_fits_two_places_is_asked_about(adata):
    adata.obs["CD4"] = np.arange(6) * 100
    for load in (Graph.from_anndata, from_file):
        with pytest.raises(ValueError, match=r"column of obs and a gene.*obs:CD4 or var:CD4"):
            load(adata, features=["y", "CD4"])
    assert features_of(adata, ["obs:CD4", "y"]) == {"CD4": 100, "y": 3}
    assert features_of(adata, ["var:CD4", "obs:CD4"]) == {"var:CD4": 2, "obs:CD4": 100}
    adata.obs["CD4"] = ["high", "low"] * 3
    assert features_of(adata, "CD4") == features_of(adata, "Cd4") == {"CD4": 2}
    adata.layers["counts"], adata.obs["counts"] = 2 * adata.X, 1
    with pytest.raises(ValueError, match="layers:counts or obs:counts"):
        features_of(adata, "counts")
    assert features_of(adata, "layers:counts") == {"CD4": 4, "y": 6}


def test_coordinates_are_rather_columns_than_genes(adata):
    adata.obs["x"], adata.obs["y"] = adata.obsm.pop("spatial").T
    assert Graph.from_anndata(adata).points[::2].tolist() == PLACES


def test_raw_has_its_own_genes(adata):
    adata.raw = adata.copy()
    adata = adata[:, ["y"]].copy()
    adata.X = -adata.X
    assert features_of(adata, "raw") == {"CD4": 2, "y": 3}
    assert features_of(adata, ["raw:CD4", "y"]) == {"CD4": 2, "y": -3}
    with pytest.raises(ValueError, match="the gene raw:CD4"):
        features_of(adata, "CD4")
    adata.layers["raw"] = 2 * adata.X
    assert features_of(adata, "raw") == {"y": -6}
    assert features_of(adata, ".raw") == {"CD4": 2, "y": 3}


@pytest.mark.parametrize("block", [np.array, scipy.sparse.csr_matrix, scipy.sparse.csc_matrix])
def test_dask_arrays(adata, block):
    dask, values = require_extra("dask.array"), adata.X.toarray()
    adata.X = dask.from_array(values, chunks=(2, 2)).map_blocks(block)
    adata.obsm["spatial"] = dask.from_array(adata.obsm["spatial"])
    assert Graph.from_anndata(adata).features.tolist() == values.tolist()
    assert Graph.from_anndata(adata, features="y").features.tolist() == values[:, 1:].tolist()


def test_files_of_two_species_share_their_genes(caplog):
    save("mouse.csv", "x,y,Actb,Cd4,Xist,F3 / 0,0,1,2,3,4 / 1,0,5,6,7,9")
    save("human.csv", "x,y,F3,XIST,TP53,CD4,ACTB / 0,0,4,3,0,2,1 / 1,0,9,7,0,6,5")
    with caplog.at_level("INFO"):
        found = gromov.align("mouse.csv", "human.csv", format="counts", alpha=0, q=1)
    assert found.partners.tolist() == [0, 1] and found.pairs[0].result.cost == 0
    assert "the 4 features in common" in caplog.text and "letter case" in caplog.text
