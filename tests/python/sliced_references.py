"""Slow, direct definitions of the one-dimensional and sliced costs."""

import numpy as np


def normalised(weights, size):
    return np.full(size, 1 / size) if weights is None else weights / np.sum(weights)


def monotone_plan(x, y, a=None, b=None):
    """The overlaps of the points' intervals of cumulative weight."""

    def intervals(values, weights):
        weights = normalised(weights, len(values))
        order = np.argsort(values, kind="stable")
        ends = np.empty(len(values))
        ends[order] = np.cumsum(weights[order])
        return ends - weights, ends

    (x_starts, x_ends), (y_starts, y_ends) = intervals(x, a), intervals(y, b)
    return (np.minimum.outer(x_ends, y_ends) - np.maximum.outer(x_starts, y_starts)).clip(0)


def line_gw_cost(x, y, plan):
    rows, columns = np.nonzero(plan)
    x, y, masses = x[rows], y[columns], plan[rows, columns]
    return masses @ (np.subtract.outer(x, x) ** 2 - np.subtract.outer(y, y) ** 2) ** 2 @ masses


def monotone_gw_cost(x, y, a=None, b=None):
    return min(line_gw_cost(x, y, monotone_plan(x, sign * y, a, b)) for sign in (1, -1))


def unit_directions(rng, count, dimension):
    directions = rng.normal(size=(count, dimension))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def random_weights(rng, size):
    """Unnormalised, and about a fifth of them zero."""
    weights = 3 * rng.random(size) * (rng.random(size) > 0.2)
    weights[rng.integers(size)] = 1
    return weights
