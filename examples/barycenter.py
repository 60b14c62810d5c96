"""Nine noisy cycles average to a clean cycle with a smooth feature. Writes barycenter.png."""

import gromov
import gromov.plot
from gromov.datasets import noisy_cycles

graphs = noisy_cycles(9)
result = gromov.barycenter(graphs, 15, alpha=0.5)
average = gromov.recover_edges(result.graph)
print(f"cost {result.cost:.3f}, {average.to_networkx().number_of_edges()} edges")

gromov.plot.barycenter(average, graphs).figure.savefig("barycenter.png", dpi=80)
