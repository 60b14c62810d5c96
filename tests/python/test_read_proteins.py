"""PDB and mmCIF as the archive, simulations and older programs write them."""

import gzip

import numpy as np
import pytest
from conftest import require_extra

import gromov
from gromov.io._members import members_of
from gromov.io._options import Options
from gromov.io.structures.pdb import read_pdb

gemmi = require_extra("gemmi")

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

TRACE = {"CA": 0}
AMINO_ACID = {"N": -1.2, "CA": 0, "C": 1.25}
NUCLEOTIDE = {"P": -3, "C4'": 0, "O3'": 1.4}


def chain(names, chain="A", first=1, atoms=TRACE, y=0, tail=""):
    """Residues that are bound along x. A name that starts with + is written as HETATM."""
    step = 3.8 if "CA" in atoms else 6
    return "".join(
        f"{'HETATM' if name[0] == '+' else 'ATOM':6}    1  {atom:3} {name.lstrip('+').rjust(3):4}"
        f"{chain}{number:4}    {number * step + x:8.3f}{y:8.3f}   0.000  1.00 10.00      {tail}\n"
        for number, name in enumerate(names.split(), first)
        for atom, x in atoms.items()
    )


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="p.pdb", **options):
        (tmp_path / name).write_text(text)
        return gromov.read(tmp_path / name, **options)

    return read_text


def labels(dataset):
    (graph,) = dataset
    return " ".join(graph.labels)


def test_atoms_after_end_belong_to_the_structure(read):
    (graph,) = read(chain("ALA GLY SER") + "END\n" + chain("LEU VAL", "B") + "END\n")
    assert list(graph.node_names) == ["A:1", "A:2", "A:3", "B:1", "B:2"]
    assert labels(read(chain("ALA") + "END\n" + chain("+HOH", atoms={"O": 9}))) == "ALA"


@pytest.mark.parametrize("start", ["END", "  ", "\x1b[31m"])
def test_a_shifted_atom_is_not_passed_over(read, start):
    with pytest.raises(ValueError, match="line 2 holds an atom that does not start in column 1"):
        read(chain("ALA") + start + chain("GLY", "B"))


@pytest.mark.parametrize(
    "frame", ["{a}{b}END\n", "{a}END\n{b}END\n", "{a}{b}ENDMDL\n", "MODEL 1\n{a}{b}ENDMDL\nEND\n"]
)
def test_each_frame_is_a_graph(read, frame):
    frames = [frame.format(a=chain("ALA GLY", y=y), b=chain("SER", "B", y=y)) for y in range(5)]
    heights = [graph.points[:, 1].tolist() for graph in read("".join(frames))]
    assert heights == [[y] * 3 for y in range(5)]


def test_a_chain_goes_on_after_ter(read):
    text = chain("ALA GLY") + "TER\n" + chain("SER +MSE VAL", first=20) + "END\n"
    assert labels(read(text)) == "ALA GLY SER MSE VAL"


@pytest.mark.parametrize("atoms", [TRACE, AMINO_ACID])
@pytest.mark.parametrize("name", ["A", " "])
def test_the_names_of_force_fields(read, atoms, name):
    text = chain("NALA HSE CYM HIE +HID HSD CYX ASH GLH LYN HISE ASPP CHIP", name, atoms=atoms)
    dataset = read(text)
    assert labels(dataset) == "ALA HIS CYS HIS HIS HIS CYS ASP GLU LYS HIS ASP HIS"
    assert list(dataset[0].node_names) == [f"{name}:{k}".strip(" :") for k in range(1, 14)]


def test_a_modified_residue_keeps_the_name_that_the_archive_declares(read):
    text = "MODRES 1XYZ HSE A    9  SER\n" + chain("ALA") + chain("+HSE", first=9)
    assert labels(read(text)) == "ALA HSE"


def test_chains_with_two_letters(read):
    (graph,) = read(chain("ALA HIS").replace(" A   ", "EA   "))
    assert list(graph.node_names) == ["EA:1", "EA:2"]


@pytest.mark.parametrize(("name", "prefix"), [(" ", ""), ("P", "P/")])
def test_chains_that_differ_by_segment(read, name, prefix):
    text = chain("ALA", name, tail="PROA") + chain("ALA GLY", name, y=9, tail="PROB")
    expected = [prefix + each for each in ("PROA:1", "PROB:1", "PROB:2")]
    assert list(read(text)[0].node_names) == expected
    with pytest.raises(ValueError, match=r"two residues are numbered .* a segment of its own"):
        read(text.replace("PROB", "PROA"))


def test_a_segment_can_be_chosen_as_a_chain(tmp_path):
    path = tmp_path / "p.pdb"
    path.write_text(chain("ALA", " ", tail="PROA") + chain("SER GLY", " ", tail="PROB"))
    (record,) = read_pdb(next(members_of(path, None)), Options(chains=["PROB"]))
    assert record.node_names == ["PROB:1", "PROB:2"]


def test_the_names_of_nucleotides(read):
    old = {"P": -3, "C4*": 0, "C2*": 0.5, "O3*": 1.4}
    assert labels(read(chain("ALA") + chain("DA DT DC", "B", atoms=old))) == "ALA DA DT DC"
    assert labels(read(chain("A T CYT DG3", atoms=old))) == "DA DT DC DG"
    assert labels(read(chain("RA5 GUA URA C3", atoms=old | {"O2*": 0}))) == "A G U C"


@pytest.mark.parametrize("atoms", [NUCLEOTIDE, {"C4'": 0}])
@pytest.mark.parametrize("names", ["A +5MC +YG U", "+GTP A U +5MC +YG"])
def test_whatever_is_linked_into_a_strand_counts(read, atoms, names):
    assert labels(read(chain(names, atoms=atoms))) == names.replace("+", "")


def test_a_modified_residue_between_two_gaps_counts(read):
    parts = [chain(name, first=k, atoms=AMINO_ACID) for name, k in [("ALA", 1), ("+MSE", 5)]]
    assert labels(read("".join(parts) + chain("GLY", first=9))) == "ALA MSE GLY"


@pytest.mark.parametrize(
    "ligand",
    [
        chain("+SAM", first=4, atoms=AMINO_ACID | NUCLEOTIDE, y=20),
        chain("+SAM", "B", atoms=AMINO_ACID, y=20),
        chain("SAM", first=4, atoms=AMINO_ACID, y=20),
        chain("+GLU", first=4, atoms=AMINO_ACID, y=20) + "TER\n",
        chain("+ALA +HIS", first=101, atoms=AMINO_ACID),
        chain("CA CA CA", first=4),
    ],
    ids=["no TER", "own chain", "as ATOM", "amino acid", "dipeptide", "calcium"],
)
def test_ligands_are_left_out(read, ligand):
    text = chain("ALA ALA ALA", atoms=AMINO_ACID) + ligand
    assert labels(read(text)) == "ALA ALA ALA"
    block = gemmi.read_pdb_string(text.replace("TER\n", "")).make_mmcif_document()
    assert labels(read(block.as_string(), "p.cif")) == "ALA ALA ALA"


def test_the_older_use_of_the_last_columns(read):
    text = "".join(chain("ALA", first=k, tail=f"1XYZ {212 + k}") for k in (1, 2))
    assert list(read(text)[0].node_names) == ["A:1", "A:2"]
    text = "".join(chain("ALA", first=k, atoms=AMINO_ACID, tail=f"005{k} C83") for k in (1, 2))
    assert list(read(text)[0].node_names) == ["A:1", "A:2"]


def test_assemblies_have_any_number(read, tmp_path):
    assert labels(read(chain("ALA"), "1xyz.pdb2")) == "ALA"
    (tmp_path / "1xyz.PDB12.gz").write_bytes(gzip.compress(chain("GLY").encode()))
    assert sorted(graph.labels[0] for graph in gromov.read(tmp_path)) == ["ALA", "GLY"]


@pytest.mark.parametrize("seed", range(10))
def test_what_gemmi_writes_is_read_back(read, seed):
    rng, structure = np.random.default_rng(seed), gemmi.Structure()
    structure.add_model(gemmi.read_pdb_string(chain("ALA"))[0])
    del structure[0][0]
    expected = []
    for name in rng.permutation(["A", "b", "7", "AB"])[: rng.integers(1, 5)].tolist():
        own = gemmi.Chain(name)
        for number in np.sort(rng.choice(np.arange(-99, 12_000), 9, replace=False)).tolist():
            residue, atom, code = gemmi.Residue(), gemmi.Atom(), str(rng.choice([" ", "B"]))
            residue.name = "GLY" if not len(own) else str(rng.choice(["HIS", "TRP", "UNK"]))
            residue.seqid, residue.het_flag = gemmi.SeqId(number, code), "A"
            point = rng.uniform(-999, 9999, 3).round(3).tolist()
            atom.name, atom.element, atom.pos = "CA", gemmi.Element("C"), gemmi.Position(*point)
            residue.add_atom(atom)
            own.add_residue(residue)
            expected.append((f"{name}:{number}{code.strip()}", residue.name, point))
        structure[0].add_chain(own)
    structure.setup_entities()
    cif = structure.make_mmcif_document().as_string()
    for (graph,) in (read(structure.make_pdb_string()), read(cif, "p.cif")):
        found = zip(graph.node_names, graph.labels, graph.points.tolist(), strict=True)
        assert [*found] == expected
