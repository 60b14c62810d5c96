import json

import networkx as nx
import numpy as np
import pytest

from gromov.cli import main

QUICK = ["--C", "10", "--folds", "2"]


def write_paths_and_stars(folder, name, sizes, classes=(-1, 1)):
    """A TU dataset with a path for each size, and then a star for each but the first."""
    edges, graph_of, targets = [], [], []
    for is_star, size in [(False, n) for n in sizes] + [(True, n) for n in sizes[1:]]:
        first = len(graph_of) + 1
        edges += [(first if is_star else first + k - 1, first + k) for k in range(1, size)]
        targets.append(classes and classes[is_star])
        graph_of += [len(targets)] * size
    tables = {"A": edges + [edge[::-1] for edge in edges], "graph_indicator": graph_of}
    (folder / name).mkdir()
    for part, rows in (tables | ({"graph_labels": targets} if classes else {})).items():
        np.savetxt(folder / name / f"{name}_{part}.txt", rows, fmt="%d", delimiter=",")
    return folder / name


@pytest.fixture
def known(tmp_path):
    return write_paths_and_stars(tmp_path, "known", range(8, 15))


@pytest.fixture
def classify(capsys):
    def run(*arguments, code=0):
        assert main(["classify", *map(str, arguments)]) == code
        return capsys.readouterr()

    return run


def test_the_report_gives_accuracy_baseline_folds_and_settings(classify, known):
    lines = classify(known, *QUICK, "--gamma", 0.25).out.splitlines()
    assert lines[:6] == [
        "graphs          13 in 2 classes",
        "folds           10 outer and 2 inner, stratified; a class of 6 misses some outer folds",
        "accuracy        100.0% ± 0.0%",
        "majority class  53.8%",
        "",
        "fold 1   100.0% of 2, alpha 1, feature power 1, gamma 0.25, C 10",
    ]
    assert len(lines) == 15


def test_a_scorer_adds_the_area_under_the_curve(classify, known):
    lines = classify(known, *QUICK, "--outer-folds", 3, "--scoring", "roc_auc").out.splitlines()
    assert lines[3] == "AUC             1.000"


def test_json_gives_every_fold(classify, known):
    options = ["--wl-rounds", 1, "--alpha", 0, "--alpha", 0.5, "--outer-folds", 3]
    report = json.loads(classify(known, *QUICK, *options, "--json").out)
    assert (report["version"], report["accuracy"], report["majority_rate"]) == (1, 1, 7 / 13)
    assert [fold["graphs"] for fold in report["outer_folds"]] == [5, 4, 4]
    assert {fold["alpha"] for fold in report["outer_folds"]} <= {0, 0.5}


def test_it_predicts_graphs_without_classes(classify, known, tmp_path):
    new = write_paths_and_stars(tmp_path, "new", [9, 16], classes=None)
    arguments = [known, *QUICK, "--predict", new, "--wl-rounds", 1, "--alpha", 0]
    printed = classify(*arguments)
    assert printed.out == "graph,predicted\nnew_1,-1\nnew_2,-1\nnew_3,1\n"
    assert "alpha 0," in printed.err
    assert "accuracy" not in printed.err
    assert classify(*arguments, "-o", tmp_path / "classes.csv").out == ""
    assert (tmp_path / "classes.csv").read_text() == printed.out


@pytest.mark.parametrize(("classes", "accuracy"), [((-1, 1), 1), ((1, 1), 1 / 3), ((5, 5), None)])
def test_predictions_are_scored_against_known_classes(classify, known, tmp_path, classes, accuracy):
    new = write_paths_and_stars(tmp_path, "new", [9, 12], classes)
    report = json.loads(classify(known, *QUICK, "--predict", new, "--json").out)
    assert report.get("accuracy") == accuracy
    assert report["predictions"][2] == {"graph": "new_3", "predicted": 1, "target": classes[1]}


@pytest.mark.parametrize(
    ("classes", "options", "message"),
    [
        (None, [], "have no classes to learn"),
        ((3, 3), [], "only one class"),
        ((0, 1), ["--alpha", 2], "alpha must be between 0 and 1"),
        ((0, 1), ["--alpha", 0.5], "the graphs have neither"),
        ((0, 1), ["-o", "accuracy.csv"], "--output is for the classes of --predict"),
    ],
)
def test_a_mistake_gets_one_line(classify, tmp_path, classes, options, message):
    data = write_paths_and_stars(tmp_path, "data", range(4, 8), classes)
    printed = classify(data, *options, code=1)
    assert printed.out == ""
    [line] = printed.err.splitlines()
    assert message in line


def test_cuneiform_gets_ten_folds_though_its_classes_are_smaller(classify, data_dir):
    setting = [
        "--alpha",
        0.9,
        "--feature-power",
        2,
        "--gamma",
        0.04,
        "--C",
        100,
        "--effort",
        "fast",
    ]
    report = json.loads(classify(data_dir / "tu" / "Cuneiform.zip", *setting, "--json").out)
    assert (len(report["outer_folds"]), report["smallest_class"]) == (10, 8)
    assert report["accuracy"] > 10 * report["majority_rate"]


def test_new_graphs_need_no_row_in_the_table_of_targets(classify, tmp_path):
    known = write_paths_and_stars(tmp_path, "known", range(8, 12), classes=None)
    new = write_paths_and_stars(tmp_path, "new", [9, 10], classes=None)
    rows = (f"known_{k},{'path' if k <= 4 else 'star'}\n" for k in range(1, 8))
    (table := tmp_path / "targets.csv").write_text("".join(["name,shape\n", *rows]))
    out = classify(known, *QUICK, "--target-table", table, "--predict", new).out
    assert out.split() == ["graph,predicted", "new_1,path", "new_2,path", "new_3,star"]


def test_a_note_on_both_sets_of_files_is_printed_once(classify, tmp_path):
    for size in range(3, 9):
        folder = tmp_path / "known" / f"class {size % 2}"
        folder.mkdir(parents=True, exist_ok=True)
        network = nx.path_graph(size)
        nx.set_node_attributes(network, 1, "kind")
        nx.write_graphml(network, folder / f"{size}.graphml")
    for _ in range(2):
        printed = classify(tmp_path / "known", *QUICK, "--predict", folder)
        assert printed.err.count("comparing structure only") == 1
