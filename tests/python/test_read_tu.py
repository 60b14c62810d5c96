import numpy as np
import pytest

import gromov

# The figures that TUDataset publishes, and the columns of labels and of attributes.
PUBLISHED = {
    "MUTAG": (188, 2, 17.93, 19.79, 1, 0),
    "NCI1": (4110, 2, 29.87, 32.30, 1, 0),
    "ENZYMES": (600, 6, 32.63, 62.14, 1, 18),
    "Cuneiform": (267, 30, 21.27, 44.80, 2, 3),
    "IMDB-BINARY": (1000, 2, 19.77, 96.53, 0, 0),
}


def columns(values):
    return 0 if values is None else values[0].size


@pytest.mark.parametrize("name", PUBLISHED)
def test_real_datasets_have_their_published_figures(data_dir, name):
    data = gromov.read(data_dir / "tu" / f"{name}.zip")
    assert (
        len(data),
        len(set(data.targets)),
        round(np.mean([len(graph) for graph in data]), 2),
        round(np.mean([graph.adjacency.nnz / 2 for graph in data]), 2),
        columns(data[0].labels),
        columns(data[0].features),
    ) == PUBLISHED[name]
