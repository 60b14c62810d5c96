"""The entropic, partial, semi-relaxed and unbalanced functions of gromov.pot against POT's."""

import inspect

import numpy as np
import ot
import pytest

from gromov.pot import gromov as ours

KINDS = ("entropic", "partial", "semirelaxed", "unbalanced")
NAMES = [name for name in ours.__all__ if any(kind in name for kind in KINDS)]
# The potentials and the status of POT's last linear step, and its array library.
KEYS_LEFT_OUT = {"cost", "u", "v", "warning", "result_code", "duals", "backend"}


def arguments_for(name):
    """A noisy copy with nodes of different weights, so that both descents find one minimum."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(8, 2)) * [2, 0.5]
    y = x + 0.02 * rng.normal(size=x.shape)
    C1, C2 = ot.dist(x, metric="euclidean"), ot.dist(y, metric="euclidean")
    M, p = ot.dist(x, y), rng.dirichlet(np.full(8, 20))
    if "unbalanced" in name:
        options = {"M": M, "alpha": 0.5, "epsilon": 0.2, "reg_marginals": (1, 2)}
        return (C1, C2, p, p), options | {"unbalanced_solver": "sinkhorn", "max_iter": 1000}
    arguments = (M,) * ("fused" in name) + (C1, C2, p) + (p,) * ("semirelaxed" not in name)
    options = {"m": 0.8} if "partial" in name else {}
    if name.startswith(("entropic_gromov", "entropic_fused")):
        options = {"epsilon": 3, "numItermax": 10**6, "stopThr": 1e-8}
    return arguments, options


@pytest.mark.parametrize("name", NAMES)
def test_signatures_and_defaults(name):
    found, expected = (
        [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]
        for function in (getattr(ours, name), getattr(ot.gromov, name))
    )
    assert found == expected


@pytest.mark.filterwarnings("ignore:.*:UserWarning:ot")
@pytest.mark.parametrize("name", NAMES)
def test_results_and_logs(name):
    arguments, options = arguments_for(name)
    *found, log = getattr(ours, name)(*arguments, log=True, **options)
    *expected, expected_log = getattr(ot.gromov, name)(*arguments, log=True, **options)
    assert log.keys() == expected_log.keys() - KEYS_LEFT_OUT
    assert np.shape(found) == np.shape(expected)
    without_log = getattr(ours, name)(*arguments, **options)
    np.testing.assert_array_equal(np.ravel(without_log), np.ravel(found))
    costs = [key for key in log if key.endswith(("_dist", "_cost", "_loss"))]
    if "entropic_partial_fused" in name:
        return  # POT's steps do not see M. The next test has that case.
    if "semirelaxed" in name or name.startswith("partial"):
        (key,) = (key for key in costs if key.endswith("_dist"))
        assert log[key] <= expected_log[key] + 1e-3
        return
    np.testing.assert_allclose(found, expected, atol=1e-5)
    for key in costs:
        assert log[key] == pytest.approx(expected_log[key], abs=1e-5), key


def test_entropic_partial_fgw_follows_negative_feature_costs_too():
    (M, C1, C2, p, q), _ = arguments_for("partial_fused")
    cost, log = ours.entropic_partial_fused_gromov_wasserstein2(
        M - 3, C1, C2, p, q, m=0.7, alpha=0, log=True
    )
    expected = ot.partial.entropic_partial_wasserstein(p, q, M, 1, 0.7, numItermax=10_000)
    np.testing.assert_allclose(log["T"], expected, atol=1e-6)
    assert cost == pytest.approx(np.sum((M - 3) * log["T"]))


def test_the_default_unbalanced_problem_has_no_entropy():
    (C1, C2, p, q), _ = arguments_for("unbalanced")
    found, expected = (
        module.fused_unbalanced_gromov_wasserstein2(C1, C2, p, q) for module in (ours, ot.gromov)
    )
    assert 0 < found <= expected * (1 + 1e-3)


def test_proximal_steps_solve_the_problem_without_entropy():
    arguments, _ = arguments_for("entropic")
    plan = ours.entropic_gromov_wasserstein(*arguments, solver="PPA")
    np.testing.assert_array_equal(plan, ours.gromov_wasserstein(*arguments))


def test_a_descent_that_is_cut_short_warns():
    with pytest.warns(UserWarning, match="limit of iterations"):
        ours.entropic_gromov_wasserstein(*arguments_for("entropic")[0], max_iter=1)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("entropic_gromov_wasserstein", {"epsilon": 0}, "epsilon must be positive"),
        ("entropic_gromov_wasserstein", {"solver": "BAPG"}, "solver must be"),
        ("semirelaxed_gromov_wasserstein", {"G0": "kmeans"}, "G0 = 'kmeans' is not supported"),
        ("partial_gromov_wasserstein", {"m": 2}, "mass must be"),
        ("fused_unbalanced_gromov_wasserstein", {"divergence": "l2"}, "only 'kl'"),
    ],
)
def test_what_is_not_supported_is_named(name, options, message):
    with pytest.raises(ValueError, match=message):
        getattr(ours, name)(*arguments_for(name)[0], **options)
