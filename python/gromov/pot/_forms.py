"""POT has each solver twice: `name` returns the plan, and `name2` the cost.

Here one function with POT's arguments gives an `Outcome`, and both forms are made from it.
"""

import functools
import inspect
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple, ParamSpec

from gromov.pot._solved_pair import SolvedPair

_Arguments = ParamSpec("_Arguments")


class Outcome(NamedTuple):
    """What each of the two forms returns."""

    plan: Any
    cost: Any


def outcome(pair: SolvedPair, log: dict[str, Any] | None) -> Outcome:
    plan = pair.plan()
    if log is None:
        return Outcome(plan, pair.cost)
    return Outcome((plan, log), (pair.cost, log | {"T": plan} | pair.terms()))


def plan_form(solve: Callable[_Arguments, Outcome]) -> Callable[_Arguments, Any]:
    return _form(solve, "plan", {})


def cost_form(of_plan: Callable[_Arguments, Any], **defaults: Any) -> Callable[_Arguments, Any]:
    """`defaults` are those that differ from the plan's form. They must be without effect."""
    form = _form(inspect.unwrap(of_plan), "cost", defaults)
    form.__name__ = form.__qualname__ = f"{of_plan.__name__}2"
    form.__doc__ = f"The objective that is reached by `{of_plan.__name__}`."
    return form


def _form(solve: Callable[..., Outcome], part: str, defaults: dict[str, Any]) -> Any:
    @functools.wraps(solve)
    def form(*arguments: Any, **keywords: Any) -> Any:
        return getattr(solve(*arguments, **keywords), part)

    given = inspect.signature(solve).parameters.values()
    parameters = [each.replace(default=defaults.get(each.name, each.default)) for each in given]
    form.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return form


def warned(pair: SolvedPair, stacklevel: int = 4) -> SolvedPair:
    """For the variants, whose logs have no key that tells of convergence."""
    if not pair.converged:
        cause = "; epsilon or reg may be too small for costs of this size" * pair.has_entropy
        message = f"the limit of iterations was reached before convergence{cause}"
        warnings.warn(message, stacklevel=stacklevel)
    return pair
