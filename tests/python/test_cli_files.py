"""What commands say about their input, and where their output may go."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import require_extra

import gromov
from gromov.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("clouds").mkdir()
    for name in "abc":
        Path(f"clouds/{name}.csv").write_text("Run 7\ncell_id,u,v,note\n5,0.5,1,p\n9,2,3,q\n")

    def run_command(line, code=0):
        assert main(line.split()) == code
        return capsys.readouterr()

    return run_command


def test_one_line_says_what_was_read(run):
    assert run("pairwise clouds --labels=").err == (
        "gromov: read clouds/a.csv, clouds/b.csv and 1 more (3 graphs of 2 nodes): points with 2 "
        "coordinates: u, v; names from the column cell_id; not used: note; skipped line 1 (titles "
        "or comments)\n"
    )
    Path("e.csv").write_bytes("km,from,to\n1,Zoë,b\n".encode("cp1252"))
    assert (
        "edges from the column from to to; not used: km" in run("info e.csv --encoding cp1252").err
    )
    assert "2 coordinates: v, u;" in run("info clouds --coordinates v,u").err


def test_an_output_among_the_inputs_is_mentioned(run):
    assert "a later run may take it for an input" in run("pairwise clouds -o clouds/d.csv").err
    assert "later run" not in run("pairwise clouds/a.csv -o d.csv").err


def test_two_outputs_cannot_share_a_file(run):
    require_extra("matplotlib")
    assert "twice" in run("pairwise clouds --plot p.svg --plot-map ./p.svg", 1).err
    assert not Path("p.svg").exists()


def test_control_characters_in_names_stay_text(run):
    require_extra("matplotlib")
    graphs = [gromov.Graph.from_points([0, k], name=f"\x1b[2J{k}") for k in (1, 2)]
    gromov.write(graphs, "g.zip", targets=["\x07", None])
    printed = run("pairwise g.zip --plot p.svg --plot-map m.svg").out + run("info g.zip").out
    assert "\x1b" not in printed and "\x07" not in printed and r"\x1b[2J1" in printed
    for name in ("p.svg", "m.svg"):
        assert ElementTree.parse(name).getroot().tag.endswith("svg")
