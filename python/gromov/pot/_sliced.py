"""The sliced Wasserstein distance with POT's interface."""

from typing import Any

import numpy as np

from gromov._base.convert import as_integer, as_matrix, as_rows
from gromov._solve.sliced import sliced_wasserstein
from gromov.pot._conventions import as_generator, float_type, require_numpy, shared_mass


def sliced_wasserstein_distance(
    X_s: Any,
    X_t: Any,
    a: Any = None,
    b: Any = None,
    n_projections: int = 50,
    p: float = 2,
    projections: Any = None,
    seed: Any = None,
    log: bool = False,
    scaler: Any = None,
) -> Any:
    """The `distance` of `gromov.sliced_wasserstein`; with `log`, also a dictionary.

    `projections` has one direction per column. A seed gives the directions that it gives in POT.
    """
    require_numpy(X_s=X_s, X_t=X_t, a=a, b=b, projections=projections)
    if scaler is not None:
        transform = getattr(scaler, "transform", scaler)
        if not callable(transform):
            raise TypeError(f"scaler must be callable or have a method transform, not {scaler!r}")
        X_s, X_t = transform(X_s), transform(X_t)
    x, y = as_rows(X_s, "X_s"), as_rows(X_t, "X_t")
    if projections is None:
        count = as_integer(n_projections, "n_projections", 1)
        projections = as_generator(seed, "seed").randn(x.shape[1], count)
        projections /= np.linalg.norm(projections, axis=0)
    directions = as_matrix(projections, "projections").T
    if directions.size == 0 or directions.shape[1] != x.shape[1]:
        raise ValueError(
            f"projections must have one direction of {x.shape[1]} coordinates per column, but has "
            f"shape {directions.T.shape}"
        )
    groups = directions[:, None] if log else [directions]
    results = [sliced_wasserstein(x, y, a, b, p=p, projections=group) for group in groups]
    mass, dtype = shared_mass(a, b), float_type(X_s)
    # From the distances, as their powers may underflow.
    distances = np.array([result.distance for result in results])
    unit = distances.max() or 1
    distance = dtype.type(unit * (mass * np.mean((distances / unit) ** p)) ** (1 / p))
    costs = np.array([mass * result.cost for result in results], dtype)
    record = {"projections": projections, "projected_emds": costs}
    return (distance, record) if log else distance
