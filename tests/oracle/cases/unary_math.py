import numpy as np
import paddle

from cases._numbers import INF, NAN, SPECIAL, each
from harness import Case, Dynamic, Fixed, Values, legacy_op, pir_op

ANY = Dynamic[4, 9].then(1, 3)
POSITIVE = ANY.between(0.01, 20)
TINY = Values([1e-30, -1e-20, 1e-9, -1e-7, 1e-4, -0.01, 0.3, -0.49, 0.51])
TIES = [-2.5, -1.5, -0.5, 0.49999997, 0.5, 1.5, 2.5, 2.4, -2.6, 8388609.0, INF, -INF, NAN]


def circular(x):
    return [paddle.sin(x), paddle.cos(x), paddle.tan(x), paddle.asin(x), paddle.acos(x), paddle.atan(x)]


def hyperbolic(x):
    return [paddle.sinh(x), paddle.cosh(x), paddle.tanh(x), paddle.asinh(x), paddle.acosh(x), paddle.atanh(x)]


def exponential(x):
    return [paddle.exp(x), paddle.expm1(x), paddle.log(x), paddle.log2(x), paddle.log10(x), paddle.log1p(x)]


def algebraic(x):
    return [paddle.sqrt(x), paddle.rsqrt(x), paddle.square(x), paddle.reciprocal(x)]


def signs(x):
    return [paddle.abs(x), paddle.sign(x), paddle.neg(x)]


def whole(x):
    return [paddle.floor(x), paddle.ceil(x), paddle.round(x), paddle.trunc(x), paddle.frac(x)]


def bessel(x):
    return [paddle.i0(x), paddle.i0e(x), paddle.i1(x), paddle.i1e(x)]


def gamma(x):
    return [paddle.lgamma(x), paddle.digamma(x), *[paddle.polygamma(x, n) for n in (0, 1, 2, 5)]]


def incomplete_gamma(a, x):
    return [paddle.gammainc(a, x), paddle.gammaincc(a, x)]


FAMILIES = [circular, hyperbolic, exponential, algebraic, signs, whole]

CASES = [
    *[Case(f.__name__, f, x=ANY.between(-1.5, 1.5)) for f in FAMILIES],
    *[Case(f"{f.__name__}_special", f, x=Values(SPECIAL)) for f in FAMILIES],
    Case("float64", each(exponential, algebraic, signs, whole), x=POSITIVE.astype("float64")),
    Case("trigonometry_float64", each(circular, hyperbolic), x=ANY.astype("float64")),
    Case("scalar", each(*FAMILIES, bessel, gamma, paddle.erfinv), x=Values(0.7)),
    Case("empty", each(*FAMILIES, bessel, gamma, paddle.erfinv), only=3, x=Dynamic[0, 3]),
    Case("integers", each(exponential, signs, paddle.square), x=ANY.astype("int32")),
    Case(
        "large_integers",
        each(paddle.abs, paddle.sign),
        x=Values([2**31 + 5, -(2**32) + 5, 2**32, -(2**31) - 5, 0, 7]),
    ),
    Case("integers_as_floats", each(*FAMILIES, paddle.erf, paddle.lgamma), only=3, x=ANY.astype("int64")),
    Case("relative_accuracy_near_zero", lambda x: [paddle.log1p(x) / x, paddle.expm1(x) / x], x=TINY),
    Case("log2_of_powers", lambda x: paddle.log2(x).floor(), x=Values([2.0**n for n in range(-120, 121)])),
    Case("log10_of_powers", lambda x: paddle.log10(x).floor(), x=Values([10.0**n for n in range(11)])),
    Case("logarithm_range", each(paddle.log2, paddle.log10), x=Values([2e-38, 1e-37, 1e37, 3.4e38])),
    Case("frexp", paddle.frexp, x=Values([0.0, 1.0, -8.0, 0.3, 1000.5, 8192.0, 2.0**-13])),
    Case("round_ties", paddle.round, x=Values(TIES)),
    Case("round_ties_float64", paddle.round, x=Values([*TIES, 0.49999999999999994, 2.0**52 + 1], "float64")),
    Case("round_decimals", lambda x: [paddle.round(x, n) for n in (2, -1)], only=3, x=ANY.between(-99, 99)),
    Case("rint", lambda x: pir_op("rint", x), only=3, x=Values(TIES)),
    Case("erf", paddle.erf, x=ANY),
    Case("logit", lambda x: [paddle.logit(x), paddle.logit(x, 0.1)], x=Values([0.01, 0.3, 0.95, *SPECIAL])),
    Case("stanh", lambda x: [paddle.stanh(x), paddle.stanh(x, 2.0, 0.5)], x=ANY),
    Case("angles", lambda x: [paddle.deg2rad(x), paddle.rad2deg(x), paddle.sgn(x)], x=ANY),
    Case("sign_aliases", lambda x: [paddle.negative(x), paddle.positive(x) + 1], only=3, x=ANY),
    Case("signbit", lambda x: paddle.signbit(x), only=3, x=Values(SPECIAL[:-1])),
    Case("sinc", lambda x: paddle.sinc(x), only=3, x=Values([0.0, 0.5, -1.25, 2.0])),
    Case("nan_to_num", lambda x: [paddle.nan_to_num(x), paddle.nan_to_num(x, 1, 2, 3)], x=Values(SPECIAL)),
    Case("pow", lambda x: [paddle.pow(x, y) for y in (2, 3, 0, 1, -1, 0.5, -2.5)], x=ANY),
    Case("pow_float64", lambda x: paddle.pow(x, 0.3), x=POSITIVE.astype("float64")),
    Case("pow_integers", lambda x: [paddle.pow(x, y) for y in (0, 1, 2, 39)], x=Values([3, -3, 0, 1, 2])),
    Case(
        "pow_factor_tensor",
        lambda x, y: legacy_op("pow", X=x, FactorTensor=y),
        only=2,
        x=ANY,
        y=Values([3.0]),
    ),
    Case(
        "erfinv",
        paddle.erfinv,
        x=Values([-1.0, 1.0, 0.0, NAN, 1e-6, 0.9999999, *np.linspace(-0.999, 0.999, 41)]),
    ),
    Case("erfinv_float64", paddle.erfinv, x=Values(np.tanh(np.linspace(-6, 6, 201)))),
    Case("bessel", bessel, x=Values([0.0, 1e-9, -80.0, *np.linspace(-30, 30, 101)])),
    Case("bessel_float64", bessel, x=Values(np.sinh(np.linspace(-7, 7, 201)))),
    Case("bessel_far", each(paddle.i0e, paddle.i1e), x=Values([1e3, -1e6, 1e30, INF, NAN])),
    Case("gamma", gamma, x=POSITIVE),
    Case("gamma_float64", gamma, x=Values(np.array([1e-8, 1, 2, 1e3, 1e12, *np.linspace(-7.9, 30, 60)]))),
    Case("gamma_poles", gamma, x=Values([0.0, -1.0, -2.0, -2.75, NAN])),
    Case("gamma_infinities", each(paddle.lgamma, paddle.digamma), x=Values([INF, -INF, -0.0])),
    Case("gammaln", lambda x: paddle.gammaln(x), only=3, x=POSITIVE),
    Case("multigammaln", lambda x: paddle.multigammaln(x, 3), x=ANY.between(1.5, 9)),
    Case("incomplete_gamma", incomplete_gamma, only=3, a=POSITIVE, x=POSITIVE),
    Case(
        "incomplete_gamma_float64",
        incomplete_gamma,
        only=3,
        a=Values([0.0, 0.0, 1.0, 0.001, 0.5, 3.0, 3.0, 40.0, 200.0, 200.0], "float64"),
        x=Values([0.0, 1.0, 0.0, 0.5, 30.0, 4.0, 0.1, 45.0, 190.0, 210.0], "float64"),
    ),
    Case("increment", lambda x: paddle.increment(x * 2, 2.5), x=Fixed[1]),
    # Paddle 3 drops the operator of `paddle.increment` when it saves the two cases around this one.
    Case(
        "increment_operator",
        lambda x: [pir_op("increment", x, 2.5), pir_op("increment_", x * 2, 1.0)],
        only=3,
        x=Fixed[1],
    ),
    Case("increment_int64", lambda x: paddle.increment(x * 2), x=Values([2**40])),
]
