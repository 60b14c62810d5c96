"""gromov align on generated data whose right answer is known."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from conftest import require_extra

import gromov
from gromov._align import saving
from gromov._base import measurements
from gromov.cli import main

RNG = np.random.default_rng(0)
SIZE = 40
SPOTS = RNG.exponential(size=(SIZE, 2)) * [3, 1]
COUNTS = RNG.poisson(RNG.uniform(1, 30, (SIZE, 6)))
GENES = [f"gene{k}" for k in range(6)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def run_command(line, code=0):
        assert main(["align", *line.split(), "-o", "out"]) == code
        return capsys.readouterr().err

    return run_command


@pytest.fixture
def no_picture(monkeypatch):
    monkeypatch.setattr(saving, "find_spec", lambda name: None)


def table(name, graph=None):
    with open(f"out/{name}.csv", newline="") as file:
        return [row for row in csv.DictReader(file) if graph in (None, row["graph"])]


def summary():
    return json.loads(Path("out/summary.json").read_text())


def coordinates(graph):
    return np.array([[row["x"], row["y"]] for row in table("partners", graph)], dtype=float)


def turned(points, angle):
    return points @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]) + 5


def save(name, points, names=None, **columns):
    names = names or [f"n{k}" for k in range(len(points))]
    with open(name, "w", newline="") as file:
        csv.writer(file).writerow(["name", "x", "y", *columns])
        csv.writer(file).writerows(zip(names, *points.T.tolist(), *columns.values(), strict=True))


def save_counts(name, points, counts=COUNTS, genes=GENES):
    rows = [["", *genes], *([f"n{k}", *row] for k, row in enumerate(counts.tolist()))]
    Path(f"{name}.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    np.savetxt(f"{name}_coordinates.csv", points, delimiter=",")


def save_h5ad(name, points, counts=COUNTS, genes=GENES):
    adata = require_extra("anndata").AnnData(scipy.sparse.csr_matrix(counts))
    adata.obs_names, adata.var_names = [f"n{k}" for k in range(len(points))], genes
    adata.obsm["spatial"] = points
    adata.write_h5ad(f"{name}.h5ad")


def test_slices_are_laid_on_each_other_by_their_common_genes(run):
    require_extra("matplotlib")
    save_h5ad("a", turned(SPOTS, 2))
    save_h5ad("b", SPOTS, COUNTS[:, ::-1], ["other", *GENES[4::-1]])
    notes = run("a.h5ad b.h5ad --feature-metric kl")
    assert "the 5 features in common, of 6" in notes and "as tissue" in notes
    rows = table("partners")
    assert len(rows) == 2 * SIZE and all(row["node"] == row["partner"] for row in rows)
    assert coordinates("a") == pytest.approx(SPOTS) and (coordinates("b") == SPOTS).all()
    assert sum(float(row["mass"]) for row in table("plan")) == pytest.approx(1)
    motion = summary()["motions"][0]
    moved = turned(SPOTS, 2) @ np.transpose(motion["rotation"]) + motion["translation"]
    assert moved == pytest.approx(SPOTS)
    assert Path("out/alignment.png").read_bytes().startswith(b"\x89PNG")


def test_the_result_is_that_of_python(run, no_picture):
    save_counts("a", turned(SPOTS, 1) + RNG.normal(0, 0.1, SPOTS.shape), COUNTS)
    save_counts("b", SPOTS)
    assert "no picture" in run("a.csv a_coordinates.csv b.csv b_coordinates.csv")
    found = gromov.align("a.csv", "a_coordinates.csv", "b.csv", "b_coordinates.csv")
    assert coordinates("a").tolist() == found.points.tolist()
    assert [float(row["confidence"]) for row in table("partners", "a")] == found.confidence.tolist()
    assert summary()["options"] == found.options
    assert summary()["pairs"][0].items() >= found.scores.items()
    for graph in "ab":
        assert sum(float(r["cost_share"] or 0) for r in table("partners", graph)) == pytest.approx(
            1
        )


def test_too_many_genes_are_narrowed_to_the_most_variable(run, no_picture, monkeypatch):
    monkeypatch.setattr(measurements, "MAX_DENSE_VALUES", 2 * SIZE)
    save_h5ad("a", SPOTS, COUNTS * [1, 9, 1, 1, 9, 1])
    save_h5ad("b", SPOTS, (COUNTS + 1) * [1, 9, 1, 1, 9, 1])
    assert "the 2 most variable of the 6" in run("a.h5ad b.h5ad --alpha 0")
    assert summary()["pairs"][0]["cost"] == pytest.approx(2 * 9**2)


def test_a_stack_ends_on_its_last_slice(run):
    require_extra("matplotlib")
    kinds, depths = ["=1+1", "b"] * (SIZE // 2), (np.arange(SIZE) / 8).tolist()
    save("s1.csv", turned(SPOTS, 1), [f"-n{k}" for k in range(SIZE)])
    save("s2.csv", turned(SPOTS, 4), kind=kinds)
    save("s3.csv", SPOTS, kind=kinds, depth=[None, *depths[1:]])
    notes = run("s1.csv s2.csv s3.csv --transfer kind --transfer depth")
    assert "kind agrees with that of s2 for 100.0%" in notes
    assert coordinates("s1") == pytest.approx(SPOTS) == coordinates("s2")
    first = table("partners", "s1")
    assert [row["kind"] for row in first[:2]] == ["'=1+1", "b"] and first[0]["node"] == "'-n0"
    assert first[0]["depth"] == ""
    assert [float(row["depth"]) for row in first[1:]] == pytest.approx(depths[1:])


def test_nodes_without_mass_get_nothing(run):
    require_extra("matplotlib")
    save("a.csv", np.vstack([SPOTS[:10], [[90, 90]]]))
    save("b.csv", np.vstack([SPOTS[:10], [[-500, 0]]]), kind=["k"] * 11)
    run(f"a.csv b.csv --mass {10 / 11} --transfer kind")
    *matched, stray = table("partners", "a")
    assert stray["partner"] == stray["kind"] == "" and {row["kind"] for row in matched} == {"k"}


@pytest.mark.parametrize("option", ["--regularization 0.5", "--marginal-penalty 1"])
def test_soft_variants(run, no_picture, option):
    save("a.csv", SPOTS[:12])
    save("b.csv", SPOTS[5:20])
    run(f"a.csv b.csv --motion rigid {option}")
    name, value = option[2:].replace("-", "_").split()
    result = gromov.gromov_wasserstein(*gromov.read(["a.csv", "b.csv"]), **{name: float(value)})
    assert summary()["pairs"][0]["cost"] == pytest.approx(result.cost)


def test_a_mirror_image_is_mirrored_unless_that_is_forbidden(run, no_picture):
    save("a.csv", SPOTS * [1, -1])
    save("b.csv", SPOTS)
    assert "options: --kind points --motion rigid --reflection" in run("a.csv b.csv")
    assert coordinates("a") == pytest.approx(SPOTS)
    assert "mirror image" in run("a.csv b.csv --no-reflection --q 2.5")
    assert np.linalg.det(summary()["motions"][0]["rotation"]) > 0


@pytest.mark.parametrize("option", ["", "--mass 0.7", "--marginal-penalty 1"])
def test_another_unit_gives_the_same_alignment(run, no_picture, option):
    save("b.csv", SPOTS)
    found = []
    for factor in (1, 50):
        save("a.csv", factor * turned(SPOTS[:30], 1))
        run(f"a.csv b.csv {option}")
        found.append(([row["partner"] for row in table("partners")], coordinates("a")))
    assert found[0][0] == found[1][0] and found[0][1] == pytest.approx(found[1][1])
    assert found[1][1] == pytest.approx(SPOTS[:30], abs=0.5 if option else 1e-9)


def test_large_graphs_take_the_multiscale_method(run):
    require_extra("matplotlib")
    points = RNG.exponential(size=(2001, 2)) * [3, 1]
    save("a.csv", turned(points, 1))
    save("b.csv", points)
    run("a.csv b.csv --effort fast --q 1.5")
    assert summary()["pairs"][0]["method"] == "multiscale"
    assert coordinates("a") == pytest.approx(points, abs=1e-3)


def test_spaces_of_other_dimensions_get_no_coordinates(run):
    require_extra("matplotlib")
    along = np.sort(RNG.exponential(size=SIZE))
    for name, width in (("a", 5), ("b", 7)):
        np.savetxt(f"{name}.csv", np.outer(along, np.ones(width)) + 0.5, delimiter=",")
    run("a.csv b.csv --neighbors 5 --sample 20")
    assert "x" not in table("partners")[0] and len(table("partners")) == 40
    assert summary()["pairs"][0]["cost"] == 0 and summary()["motions"] == []


def test_the_first_model_stands_for_its_file(run, no_picture):
    require_extra("gemmi")
    atoms = "".join(
        f"ATOM      1  CA  GLY A{k + 1:4}    {x:8.3f}{y:8.3f}   0.000  1.00  0.00           C\n"
        for k, (x, y) in enumerate(SPOTS[:8])
    )
    Path("nmr.pdb").write_text("".join(f"MODEL        {k}\n{atoms}ENDMDL\n" for k in (1, 2, 3)))
    Path("xray.pdb").write_text(atoms)
    assert "the first of the 3 models" in run("nmr.pdb xray.pdb")
    assert table("partners")[0]["partner"] == "A:1" and len(summary()["pairs"]) == 1
    run("nmr.pdb xray.pdb -g xray -g nmr_3")
    assert table("plan")[0]["partner_graph"] == "nmr_3"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a.csv a_coordinates.csv c.csv c_coordinates.csv", "no gene in common"),
        ("a.csv a_coordinates.csv c.csv", "c.csv: it has no coordinates"),
        ("a.csv a_coordinates.csv n.csv n_coordinates.csv --feature-metric kl", "negative"),
        ("a.csv c.csv --feature-metric kl", "a.csv: it has no coordinates"),
        ("p.csv", "two graphs or more"),
        ("p.csv q.csv --transfer kind", "q: it has no node attribute 'kind'"),
        ("p.csv q.csv --metric cosine", "needs neighbors"),
        ("p.csv q.csv --neighbors 99", "p: neighbors must be less than the 40"),
        ("p.csv q.csv --landmarks pairs.csv", "pairs.csv: line 3: q has no node 'n77'"),
        ("p.csv q.csv p.csv --landmarks pairs.csv", "landmarks take two graphs"),
        ("p.csv q.csv --landmarks p.csv", "it has 3 columns"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(run, no_picture, line, message):
    save_counts("a", SPOTS)
    save_counts("c", SPOTS, genes=[f"other{k}" for k in range(6)])
    save_counts("n", SPOTS, COUNTS - 5)
    save("p.csv", SPOTS)
    save("q.csv", SPOTS)
    Path("pairs.csv").write_text("from,to\nn1,n1\nn2,n77\n")
    last = run(line, 1).splitlines()[-1]
    assert last.startswith("gromov: error:") and message in last
    assert not Path("out").exists()


def test_a_failed_run_keeps_the_last_results(run, no_picture):
    save("a.csv", SPOTS[:5])
    run("a.csv a.csv")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    run("a.csv a.csv --mass 7", 1)
    assert "also an input" in run("a.csv out/partners.csv", 1)
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_chains_are_chosen_for_all_files_or_for_each(run, no_picture):
    require_extra("gemmi")
    chains = dict(zip("AB", RNG.normal(size=(2, 8, 3)) * 9, strict=True))
    for name, order in (("one", "AB"), ("two", "BA")):
        lines = [
            f"ATOM  {k:5}  CA  ALA {chain}{k:4}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00\n"
            for chain, shape in zip("AB", order, strict=True)
            for k, (x, y, z) in enumerate(chains[shape], 1)
        ]
        Path(f"{name}.pdb").write_text("".join(lines))
    run("one.pdb two.pdb --chain A --chain B")
    pairs = [(row["node"], row["partner"]) for row in table("partners", "one")]
    assert pairs == [(f"A:{k}", f"B:{k}") for k in range(1, 9)]
    run("one.pdb two.pdb --chain B")
    assert {row["node"][0] for row in table("partners")} == {"B"}
    assert "no chain 'C', only" in run("one.pdb two.pdb --chain A,C", 1)
    assert "3 times for 2 files" in run("one.pdb two.pdb --chain A --chain A --chain B", 1)


@pytest.mark.parametrize("categories", [["2", "2.1", "3.5"], [0.5, 2.0, 3.5], ["3", "3,1", "3,2"]])
def test_categories_that_look_like_numbers_are_not_averaged(run, categories):
    save_h5ad("a", SPOTS[:27], COUNTS[:27])
    adata = require_extra("anndata").AnnData(COUNTS, obsm={"spatial": SPOTS})
    adata.var_names = GENES
    adata.obs["leiden"] = require_extra("pandas").Categorical(np.resize(categories, SIZE))
    adata.write_h5ad("b.h5ad")
    run("a.h5ad b.h5ad --transfer leiden")
    assert {row["leiden"] for row in table("partners", "a")} == set(map(str, categories))


def save_tree(name, size, seed):
    rng = np.random.default_rng(seed)
    rows = [f"n{rng.integers(k)},n{k},{rng.choice(['a', 'b'])}\n" for k in range(1, size)]
    Path(name).write_text("".join(["source,target,kind\n", *rows]))


@pytest.mark.parametrize("beta", [0, 30])
def test_cost_shares_follow_beta(run, no_picture, beta):
    save_tree("a.csv", 12, 0)
    save_tree("b.csv", 14, 1)
    run(f"a.csv b.csv --edge-labels kind --beta {beta} --marginal-penalty inf")
    g, h = gromov.read(["a.csv", "b.csv"], edge_labels="kind")
    result = gromov.gromov_wasserstein(g, h, beta=beta)
    expected = gromov.node_costs(g, h, result.plan, beta=beta).g / result.cost
    assert [float(row["cost_share"]) for row in table("partners", "a")] == pytest.approx(expected)


@pytest.mark.parametrize("method", ["dense", "multiscale"])
def test_matching_nothing_is_an_error(run, no_picture, method):
    points = np.random.default_rng(0).random((140, 2))
    save("a.csv", points, level=[0] * 140)
    save("b.csv", points, level=[10] * 140)
    options = f"--features level --alpha 0.5 --marginal-penalty 1 --effort fast --method {method}"
    assert "no mass of a was matched" in run(f"a.csv b.csv {options}", 1)


@pytest.mark.parametrize("place", [15, 19, 40])
@pytest.mark.parametrize(
    "options",
    [
        "--marginal-penalty 1 --regularization 0.1",
        "--marginal-penalty 1",
        "--mass 0.9 --regularization 1",
    ],
)
def test_an_outlier_gets_no_partner_and_no_label(run, no_picture, options, place):
    save("a.csv", np.vstack([SPOTS, [0, place]]))
    save("b.csv", SPOTS, kind=["cell"] * SIZE)
    run(f"a.csv b.csv --transfer kind {options}")
    *others, outlier = table("partners", "a")
    assert [outlier[key] for key in ("partner", "partner_share", "kind")] == ["", "", ""]
    assert [row["kind"] for row in others].count("cell") >= 0.9 * SIZE


def test_a_sample_keeps_the_landmarks(run, no_picture, capsys):
    save("a.csv", SPOTS)
    save("b.csv", turned(SPOTS, 1))
    dropped = set(range(SIZE)) - set(gromov.sample(gromov.Graph.from_points(SPOTS), 8).node_names)
    known = [f"n{k}" for k in sorted(dropped)[:2]]
    Path("known.csv").write_text("".join(f"{name},{name}\n" for name in known))
    run(options := "a.csv b.csv --sample 8 --landmarks known.csv")
    partners = {row["node"]: row["partner"] for row in table("partners", "a")}
    assert main(["match", *options.split()]) == 0
    matched = dict(list(csv.reader(capsys.readouterr().out.splitlines()))[1:])
    for pairs in (partners, matched):
        assert len(pairs) == 8 and [pairs[name] for name in known] == known


def test_tables_of_components_are_points(run, no_picture):
    header = ",".join(f"pc{k}" for k in range(1, 11))
    points = np.random.default_rng(0).normal(size=(SIZE, 10))
    for name, rows in (("a", points), ("b", -points[::-1])):
        np.savetxt(f"{name}.csv", rows, delimiter=",", header=header, comments="")
    run("a.csv b.csv")
    assert [int(row["partner"]) for row in table("partners", "a")] == list(range(SIZE))[::-1]
