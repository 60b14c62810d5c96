"""The shapes in which POT's entropic, partial and semi-relaxed functions return."""

import warnings
from typing import Any

from gromov.pot._solved_pair import SolvedPair


def plan_of(pair: SolvedPair, log: dict[str, Any] | None) -> Any:
    warn_unless_converged(pair)
    return pair.plan() if log is None else (pair.plan(), log)


def cost_of(pair: SolvedPair, log: dict[str, Any] | None) -> Any:
    warn_unless_converged(pair)
    return pair.cost if log is None else (pair.cost, log | {"T": pair.plan()})


def warn_unless_converged(pair: SolvedPair) -> None:
    """These functions' logs have no key that would tell."""
    if not pair.converged:
        cause = "; epsilon or reg may be too small for costs of this size" * pair.has_entropy
        warnings.warn(
            f"the limit of iterations was reached before convergence{cause}", stacklevel=4
        )
