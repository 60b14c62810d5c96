"""Formats of nodes and edges with attributes."""

from gromov.io.networks.gexf import GEXF
from gromov.io.networks.gml import GML
from gromov.io.networks.graphml import GRAPHML
from gromov.io.networks.node_link import NODE_LINK
from gromov.io.networks.pajek import PAJEK
from gromov.io.networks.tu import TU

FORMATS = (GRAPHML, GML, NODE_LINK, GEXF, PAJEK, TU)
