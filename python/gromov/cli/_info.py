from gromov.cli._options import Paths, Reading
from gromov.cli._output import print_fields


def info(paths: Paths, reading: Reading) -> None:
    """What was read."""
    dataset = reading.read(paths)
    sizes = [len(graph) for graph in dataset]
    print_fields({"graphs": len(dataset), "nodes": f"{min(sizes)} to {max(sizes)}"})
