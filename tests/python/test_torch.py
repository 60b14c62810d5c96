import runpy

import numpy as np
import pytest
from conftest import ROOT, require_extra

import gromov
import gromov.datasets
import gromov.pot

torch = require_extra("torch")
losses = require_extra("gromov.torch")

CLOUD_LOSSES = ("wasserstein", "sliced_wasserstein", "sliced_gromov_wasserstein")


def leaf(values):
    return torch.tensor(values, dtype=torch.float64, requires_grad=True)


def graph_parts(rng, size, symmetric=False):
    structure = rng.random((size, size)) + 0.2
    if symmetric:
        structure += structure.T
    return [leaf(structure), leaf(rng.normal(size=(size, 2))), leaf(rng.random(size) + 0.5)]


def graph(structure, features, weights):
    return losses.Graph(structure, features=features, weights=weights)


def constant(parts):
    structure, features, weights = (part.detach().numpy() for part in parts)
    return gromov.Graph(structure, features=features, weights=weights)


def cloud_pair(rng, sizes=(6, 5), dimensions=(2, 2)):
    points = [leaf(rng.normal(size=shape) + 1) for shape in zip(sizes, dimensions, strict=True)]
    return [*points, *(leaf(rng.random(size) + 0.5) for size in sizes)]


def assert_finite_differences(function, inputs, step=1e-6, atol=1e-7):
    """Moves every entry of every input, and solves anew each time."""
    assert torch.autograd.gradcheck(function, inputs, eps=step, atol=atol, rtol=1e-5)


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize(
    "options", [{}, {"q": 1}, {"q": 3, "feature_power": 1.5}, {"loss": "kl"}], ids=str
)
def test_fgw_by_structure_features_weights_and_alpha(options, symmetric):
    rng = np.random.default_rng(1)

    def cost(alpha, *parts):
        g, h = graph(*parts[:3]), graph(*parts[3:])
        return losses.fused_gromov_wasserstein(g, h, alpha=alpha, **options)

    parts = [*graph_parts(rng, 5, symmetric), *graph_parts(rng, 4, symmetric)]
    assert_finite_differences(cost, [leaf(0.6), *parts])


def test_gw_by_the_points_behind_a_structure():
    def cost(x, y, a, b):
        g, h = (losses.Graph(torch.cdist(z, z), weights=w) for z, w in ((x, a), (y, b)))
        return losses.gromov_wasserstein(g, h)

    assert_finite_differences(cost, cloud_pair(np.random.default_rng(2), dimensions=(2, 3)))


def test_gw_at_a_plan_that_is_no_vertex():
    """The descent only approaches such a plan, so the gradients have fewer digits."""
    x, y, a, b = cloud_pair(np.random.default_rng(2), dimensions=(2, 3))
    inputs = [leaf(c.detach().numpy()) for c in (torch.cdist(x, x), y @ y.T)]
    g, h = (
        gromov.Graph(c.detach(), weights=w.detach()) for c, w in zip(inputs, (a, b), strict=True)
    )
    assert gromov.gromov_wasserstein(g, h).plan.nnz >= len(g) + len(h)

    def cost(c, d, a, b):
        return losses.gromov_wasserstein(losses.Graph(c, weights=a), losses.Graph(d, weights=b))

    assert_finite_differences(cost, [*inputs, a, b], step=1e-3, atol=1e-3)


def test_fgw_by_a_given_feature_cost_and_with_labels():
    rng = np.random.default_rng(3)
    (c, _, a), (d, _, b) = graph_parts(rng, 4), graph_parts(rng, 5)
    h = gromov.Graph(d.detach().numpy(), weights=b.detach().numpy(), labels=[0, 1, 2, 1, 0])

    def given(c, a, costs, alpha):
        g = losses.Graph(c, weights=a)
        return losses.fused_gromov_wasserstein(g, h, feature_cost=costs, alpha=alpha)

    def labelled(c, a, alpha):
        g = losses.Graph(c, weights=a, labels=torch.tensor([0, 1, 1, 2]))
        return losses.fused_gromov_wasserstein(g, h, alpha=alpha)

    assert_finite_differences(given, [c, a, leaf(rng.random((4, 5))), leaf(0.4)])
    assert_finite_differences(labelled, [c, a, leaf(0.4)])


@pytest.mark.parametrize(("end", "step"), [(0, 1e-7), (1, -1e-7)])
def test_slope_at_the_ends_of_alpha(end, step):
    rng = np.random.default_rng(4)
    g, h = constant(graph_parts(rng, 4)), constant(graph_parts(rng, 5))
    alpha = leaf(end)
    cost = losses.fused_gromov_wasserstein(g, h, alpha=alpha, effort="thorough")
    cost.backward()
    moved = gromov.fused_gromov_wasserstein(g, h, alpha=end + step, effort="thorough").cost
    assert alpha.grad.item() == pytest.approx((moved - cost.item()) / step, rel=1e-4)


@pytest.mark.parametrize(
    ("name", "dimensions", "options"),
    [
        ("wasserstein", (2, 2), {}),
        ("wasserstein", (3, 3), {"p": 1}),
        ("wasserstein", (1, 1), {"p": 2.5}),
        ("sliced_wasserstein", (3, 3), {"projections": 7}),
        ("sliced_wasserstein", (2, 2), {"projections": 7, "p": 1}),
        ("sliced_gromov_wasserstein", (2, 3), {"projections": 7}),
        ("sliced_gromov_wasserstein", (3, 2), {"projections": 7}),
    ],
    ids=str,
)
def test_clouds_by_points_and_weights(name, dimensions, options):
    inputs = cloud_pair(np.random.default_rng(5), dimensions=dimensions)
    assert_finite_differences(lambda *pair: getattr(losses, name)(*pair, **options), inputs)


def test_rotation_invariant_gradient_follows_the_rotation():
    rng = np.random.default_rng(6)
    inputs = cloud_pair(rng, dimensions=(2, 2))
    options = {"projections": 20, "rotation_invariant": True}
    losses.sliced_gromov_wasserstein(*inputs, **options).backward()
    for k, moved in enumerate(inputs):
        step = 1e-4 * torch.tensor(rng.normal(size=moved.shape))
        above, below = (
            losses.sliced_gromov_wasserstein(*inputs[:k], at, *inputs[k + 1 :], **options)
            for at in (moved + step, moved - step)
        )
        expected = (above - below).item() / 2
        assert (moved.grad * step).sum().item() == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("name", [*CLOUD_LOSSES, "fused_gromov_wasserstein"])
def test_a_zero_weight_gets_the_price_of_its_first_mass(name):
    x, y, a, b = cloud_pair(np.random.default_rng(7))
    a = leaf(a.detach().numpy() * [1, 0, 1, 1, 0, 1])

    def cost(a):
        if name in CLOUD_LOSSES:
            return getattr(losses, name)(x, y, a, b)
        return losses.fused_gromov_wasserstein(graph(x @ x.T, x, a), graph(y @ y.T, y, b))

    cost(a).backward()
    slopes = [(cost(a + 1e-7 * step) - cost(a)).item() / 1e-7 for step in torch.eye(6).double()]
    np.testing.assert_allclose(a.grad, slopes, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("name", CLOUD_LOSSES[:2])
def test_at_a_kink_the_gradient_by_weights_is_a_subgradient(name):
    rng = np.random.default_rng(8)
    x, y, *_ = cloud_pair(rng, sizes=(6, 6))
    a = leaf(np.full(6, 1 / 6))
    cost = getattr(losses, name)(x, y, a)
    cost.backward()
    for other in torch.tensor(rng.dirichlet(np.full(6, 50), size=30)):
        assert getattr(losses, name)(x, y, other) >= cost + a.grad @ (other - a) - 1e-12


def test_a_batch_of_graphs_of_mixed_sizes():
    rng = np.random.default_rng(9)
    shared, others = graph_parts(rng, 3), [graph_parts(rng, size) for size in (1, 4, 6)]

    def costs(alpha, last, *parts, n_jobs=1):
        batch = [graph(*others[0]), constant(others[1]), graph(last, *others[2][1:])]
        return losses.fused_gromov_wasserstein(graph(*parts), batch, alpha=alpha, n_jobs=n_jobs)

    inputs = [leaf(0.3), others[2][0], *shared]
    expected = [
        gromov.fused_gromov_wasserstein(constant(shared), constant(other), alpha=0.3).cost
        for other in others
    ]
    assert costs(*inputs).tolist() == costs(*inputs, n_jobs=3).tolist() == expected
    assert_finite_differences(costs, inputs)


@pytest.mark.parametrize("name", CLOUD_LOSSES)
def test_batches_of_clouds_as_lists_and_as_one_tensor(name):
    rng = np.random.default_rng(10)
    stack, small, large = (leaf(rng.normal(size=s)) for s in ((2, 4, 2), (3, 2), (5, 2)))
    weights = leaf(rng.random(5) + 0.5)
    options = {} if name == "wasserstein" else {"projections": 5}

    def costs(stack, small, large, weights):
        return getattr(losses, name)(stack, [small, large], b=[None, weights], **options)

    inputs = [stack, small, large, weights]
    stack, small, large, weights = (tensor.detach().numpy() for tensor in inputs)
    assert costs(*inputs).tolist() == pytest.approx(
        [
            getattr(gromov, name)(stack[0], small, **options).cost,
            getattr(gromov, name)(stack[1], large, b=weights, **options).cost,
        ],
        rel=1e-12,
    )
    assert_finite_differences(costs, inputs)


def test_shapes_of_results():
    x = torch.rand(4, 2)
    assert losses.wasserstein(x, x).shape == ()
    assert losses.wasserstein(x, [[0, 0], [1, 1]], [1, 2, 3, 4]).shape == ()
    assert losses.wasserstein(x, [x]).shape == (1,)
    assert losses.sliced_wasserstein(x, []).shape == (0,)
    assert losses.gromov_wasserstein(torch.rand(3, 4, 4), x @ x.T).shape == (3,)
    dataset = gromov.datasets.noisy_cycles(2)
    assert losses.gromov_wasserstein(x @ x.T, dataset).shape == (2,)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_results_and_gradients_keep_the_type(dtype):
    x = torch.tensor([0.0, 1.0], dtype=dtype, requires_grad=True)
    cost = losses.wasserstein(x, torch.tensor([2, 4]))
    cost.backward()
    assert (cost.dtype, cost.item()) == (dtype, 6.5)
    assert (x.grad.dtype, x.grad.tolist()) == (dtype, [-2, -3])


def test_sparse_and_transposed_structures():
    rng = np.random.default_rng(11)
    c, d = graph_parts(rng, 4)[0], graph_parts(rng, 5)[0]
    expected = torch.autograd.grad(losses.gromov_wasserstein(c, d), c)[0]
    for same in (c.to_sparse(), c.T.contiguous().T):
        found = torch.autograd.grad(losses.gromov_wasserstein(same, d), c)[0]
        assert torch.equal(found, expected)


@pytest.mark.parametrize("order", [1, 2])
def test_equal_inputs_have_zero_gradients(order):
    parts = graph_parts(np.random.default_rng(12), 4)
    x = parts[1]
    cost = losses.fused_gromov_wasserstein(graph(*parts), constant(parts), q=order)
    (cost + losses.wasserstein(x, x.detach(), p=order)).backward()
    assert cost == 0
    assert not parts[0].grad.any() and not x.grad.any()


def test_nothing_is_recorded_without_grad():
    inputs = cloud_pair(np.random.default_rng(13))
    expected = losses.sliced_wasserstein(*inputs).item()
    with torch.no_grad():
        cost = losses.sliced_wasserstein(*inputs)
    assert not cost.requires_grad
    assert cost.item() == pytest.approx(expected, rel=1e-12)


def test_bad_input_is_named():
    x, bad = torch.rand(3, 3, requires_grad=True), torch.full((3, 3), torch.nan)
    for message, call in {
        "x has 2, y has 3": lambda: losses.wasserstein([x, x], [x, x, x]),
        r"pair 1: y\[0, 0\] is NaN": lambda: losses.sliced_wasserstein(x, [x, bad]),
        r"h\[1\].*NaN": lambda: losses.gromov_wasserstein(x, [x, bad]),
        "g must be a gromov.torch.Graph": lambda: losses.gromov_wasserstein("graph", x),
        "alpha must be one number": lambda: losses.fused_gromov_wasserstein(x, x, alpha=x),
        "projections requires": lambda: losses.sliced_wasserstein(x, x, projections=x),
        "real numbers": lambda: losses.wasserstein(x * 1j, x),
    }.items():
        with pytest.raises((TypeError, ValueError), match=message):
            call()
    with pytest.raises(RuntimeError, match="no second derivatives"):
        torch.autograd.grad(losses.wasserstein(x, torch.eye(3)), x, create_graph=True)


def test_pot_layer_refuses_tensors():
    with pytest.raises(TypeError, match=r"M is a torch\.Tensor.*gromov\.torch"):
        gromov.pot.emd2([], [], torch.rand(2, 2))


def test_the_example_recovers_the_communities():
    example = runpy.run_path(str(ROOT / "examples" / "learn_graph.py"))
    learned = example["learned"]
    np.testing.assert_allclose(learned.weights.detach(), example["SHARES"], atol=0.03)
    np.testing.assert_allclose(learned.features.detach(), example["MEANS"], atol=0.1)
    # A community's own density counts its zero diagonal, which is a tenth of the smallest.
    np.testing.assert_allclose(learned.structure.detach(), example["DENSITIES"], atol=0.15)


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad])
@pytest.mark.parametrize("name", [*CLOUD_LOSSES, "fused_gromov_wasserstein"])
def test_forward_mode_gives_the_slopes_of_backward_mode(name, mode):
    rng, dual = np.random.default_rng(0), torch.autograd.forward_ad
    if name in CLOUD_LOSSES:
        leaves = cloud_pair(rng)

        def loss(x, y, a, b):
            return getattr(losses, name)([x, 2 * x], y, a, b)
    else:
        leaves = [*graph_parts(rng, 5), *graph_parts(rng, 6), leaf(0.4)]

        def loss(*parts):
            others = [graph(*parts[3:6]), graph(2 * parts[3], *parts[4:6])]
            return losses.fused_gromov_wasserstein(graph(*parts[:3]), others, alpha=parts[6])

    for k, value in enumerate(leaves):
        tangent = torch.tensor(rng.normal(size=value.shape))
        slopes = [torch.autograd.grad(loss(*leaves)[pair], value)[0] for pair in (0, 1)]
        with dual.dual_level(), mode():
            inputs = [each.detach() for each in leaves]
            inputs[k] = dual.make_dual(inputs[k], tangent)
            found = dual.unpack_dual(loss(*inputs)).tangent
        np.testing.assert_allclose(found, [(slope * tangent).sum() for slope in slopes], atol=1e-12)
