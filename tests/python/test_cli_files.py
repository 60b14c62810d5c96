"""What commands say about their input, and where their output may go."""

import errno
import os
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import require_extra

import gromov
from gromov._base.atomic import atomic_path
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
        "or comments)\ngromov: options: --alpha 1 --beta 1\n"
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


@pytest.mark.parametrize(
    "command",
    [
        "distance clouds -g a -g b --plot",
        "distance clouds -g a -g b --plot-plan",
        "pairwise clouds --plot",
        "pairwise clouds --plot-map",
        "match clouds -g a -g b --plot",
        "barycenter clouds --plot",
        "cluster clouds -k 1 --plot",
    ],
)
def test_a_picture_among_the_inputs_is_not_replaced(run, command):
    Path("clouds/figure.svg").write_text("mine")
    assert "exists among the inputs" in run(f"{command} clouds/figure.svg", 1).err
    assert Path("clouds/figure.svg").read_text() == "mine"


@pytest.mark.parametrize("command", ["barycenter {} -o", "cluster {} -k 1 --centers"])
def test_only_a_zip_of_gromovs_is_replaced(run, command):
    with zipfile.ZipFile("photos.zip", "w") as archive:
        archive.writestr("cat.jpg", "meow")
    before = Path("photos.zip").read_bytes()
    # The input is missing, so the refusal comes before any work.
    assert "cannot write photos.zip" in run(f"{command.format('missing')} photos.zip", 1).err
    assert Path("photos.zip").read_bytes() == before
    for _ in range(2):
        run(f"{command.format('clouds')} ours.zip")
    assert len(gromov.read("ours.zip")) == 1


@pytest.mark.parametrize(
    ("command", "room", "file"),
    [
        ("pairwise many.zip -o d.npy", 1000, "d.npy"),
        ("pairwise many.zip -o d.csv --plot p.png", 1000, "d.csv"),
        ("distance clouds -g a -g b --plan t.csv --plot p.svg", 10, "t.csv"),
        ("distance clouds -g a -g b --plan t.csv --plot p.svg", 1000, "p.svg"),
        ("align clouds -o out", 10, "out/plan.csv"),
        ("align clouds -o out", 150, "out/partners.csv"),
        ("align clouds -o out", 600, "out/summary.json"),
        ("align clouds -o out", 5000, "out/alignment.png"),
        ("barycenter clouds -o b.zip --plot p.png", 10, "b.zip"),
    ],
)
def test_a_full_disk_is_blamed_on_the_right_file(run, command, room, file):
    """A limit on the size of files makes writes fail halfway, as a full disk does."""
    resource = pytest.importorskip("resource")
    require_extra("matplotlib.font_manager")  # It writes a cache when it is first used.
    gromov.write([gromov.Graph.from_points([0, k]) for k in np.sqrt(range(60))], "many.zip")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        message = run(command, 1).err.splitlines()[-1]
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert message == f"gromov: error: {file}: {os.strerror(errno.EFBIG)}"
    assert sorted(os.listdir()) == ["clouds", "many.zip"]


@pytest.mark.skipif(sys.platform == "win32", reason="folders cannot be locked")
def test_the_next_run_removes_the_drafts_of_a_killed_one(run):
    killed = (
        "import os, sys; from gromov.cli import main; from gromov._align import saving; "
        "saving._write_summary = lambda *_: os.kill(os.getpid(), 9); main(sys.argv[1:])"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(gromov.__file__).parents[1])}
    command = [sys.executable, "-c", killed, "align", "clouds", "-o", "out"]
    assert subprocess.run(command, env=environment, check=False).returncode == -9
    assert list(Path("out").glob(".gromov-*"))
    run("align clouds -o out")
    assert not list(Path("out").glob(".*"))


def test_the_draft_of_a_running_command_stays(tmp_path):
    with atomic_path(tmp_path / "d.csv") as slow:
        slow.write_text("slow")
        with atomic_path(tmp_path / "d.csv") as quick:
            quick.write_text("quick")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["slow"]
