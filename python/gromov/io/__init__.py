"""Graphs from and to files. The public names are `gromov.read`, `.write` and `.Dataset`."""
