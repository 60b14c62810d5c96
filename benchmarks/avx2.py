"""`effort="fast"` against POT with AVX-512 switched off for both, as on most laptops."""

import os
import sys

from benchmarks._measure import Rows, print_table, tu_graphs
from benchmarks.all_pairs import SAMPLE, compare
from benchmarks.one_pair import SIZES, clouds

# Each library reads its switch when it is loaded.
SWITCHES = {
    "GROMOV_NO_AVX512": "1",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def rows() -> Rows:
    for name in ("MUTAG", "PTC_MR", "BZR", "ENZYMES", "PROTEINS", "NCI1"):
        [row] = compare(name, tu_graphs(name, SAMPLE), ["fast"])
        yield [name, *row[2:6]]
    for size, _, *figures in clouds("euclidean", [SIZES[0], SIZES[1], SIZES[3]]):
        yield [f"{size} Gaussian points", *figures]


def main() -> None:
    if not SWITCHES.items() <= os.environ.items():
        command = [sys.executable, "-m", "benchmarks.avx2"]
        os.execve(sys.executable, command, os.environ | SWITCHES)
    print_table(["with AVX2", "POT, a pair", "gromov", "speed-up", "mean cost / POT's"], rows())


if __name__ == "__main__":
    main()
