"""`pairwise` in tiles: into a Zarr store, on a Dask cluster, or both."""
