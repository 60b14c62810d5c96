"""Other libraries' objects as the arguments of a Graph, and back. Graph calls these."""
