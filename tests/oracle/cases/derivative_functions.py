"""The functions that are built on gradients: Jacobians, Hessians and minimisers."""

import paddle
from paddle import autograd, incubate, static

from harness import Case, Fixed

X = Fixed[3].between(-1, 1)


def watched(x):
    x.stop_gradient = False
    return x


def bowl(x):
    return (x * x).sum()


def curve(x):
    return paddle.tanh(x) * x


def forward_mode(x):
    incubate.autograd.enable_prim()
    try:
        return incubate.autograd.forward_grad(curve(watched(x)), x)
    finally:
        incubate.autograd.disable_prim()


def minimum(minimize, x):
    return minimize(bowl, x, max_iters=5)[2]


CASES = [
    Case("gradients", lambda x: static.gradients(curve(watched(x)), x), x=X),
    Case("jacobian", lambda x: autograd.jacobian(curve(watched(x)), x)[:], only=3, x=X),
    Case(
        "hessian",
        lambda x: autograd.hessian(curve(watched(x)).sum(), x)[:],
        only=3,
        unsavable="if x < y",
        x=X,
    ),
    Case("vjp", lambda x, v: incubate.autograd.vjp(curve, watched(x), v), only=3, x=X, v=X),
    Case("jvp", lambda x, v: incubate.autograd.jvp(curve, watched(x), v), only=3, x=X, v=X),
    Case("Jacobian", lambda x: incubate.autograd.Jacobian(curve, watched(x))[:], only=3, x=X),
    Case(
        "Hessian",
        lambda x: incubate.autograd.Hessian(lambda x: curve(x).sum(keepdim=True), watched(x))[:],
        only=3,
        x=X,
    ),
    Case("grad", lambda x: incubate.autograd.grad(curve(watched(x)), x), only=3, x=X),
    Case("forward_grad", forward_mode, only=3, unsavable="should exist in current block", x=X),
    Case("bfgs", lambda x: minimum(incubate.optimizer.functional.minimize_bfgs, x), only=3, x=X),
    Case(
        "lbfgs",
        lambda x: minimum(incubate.optimizer.functional.minimize_lbfgs, x),
        only=3,
        unsavable="rank inconsistency",
        x=X,
    ),
]
