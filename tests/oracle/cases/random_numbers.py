"""Random operators. Outputs are compared by distribution, so each set of parameters has its own."""

import numpy as np
import paddle

from harness import IS_PIR, Case, Dynamic, Values, legacy_op, pir_op

SAMPLES = 4000
BLANK = Dynamic[40, 100]
WEIGHTS = [0.0, 3.0, 1.0, 0.0, 0.5, 5.5, 0.0]


def rows_of(*parameters, dtype="float32"):
    return Values(np.repeat(np.array(parameters)[:, None], SAMPLES, 1), dtype)


def batch_size_like(x):
    if IS_PIR:
        return pir_op(
            "uniform_random_batch_size_like", x, [30, -1], 1, 1, 2.0, 5.0, 0, 0, 0, 1.0, paddle.float32
        )
    return legacy_op(
        "uniform_random_batch_size_like",
        Input=x,
        shape=[30, -1],
        input_dim_idx=1,
        output_dim_idx=1,
        min=2.0,
        max=5.0,
    )


def filled(x):
    if IS_PIR:
        return [
            pir_op("uniform_inplace", x, 2.0, 5.0, 0, 0, 0, 1.0),
            pir_op("gaussian_inplace", x, 2.0, 0.5, 0),
        ]
    return [
        legacy_op("uniform_random_inplace", X=x, min=2.0, max=5.0),
        legacy_op("gaussian_inplace", x=x, mean=2.0, std=0.5),
    ]


def truncated(x):
    if IS_PIR:
        return x + pir_op(
            "truncated_gaussian_random", [SAMPLES], 1.0, 2.0, 0, 0.0, 4.0, paddle.float32, paddle.CPUPlace()
        )
    return x + legacy_op("truncated_gaussian_random", shape=[SAMPLES], mean=1.0, std=2.0)


def with_diagonal(x):
    values = x + legacy_op("uniform_random", shape=[1200, 3], diag_num=1100, diag_step=2, diag_val=7.0)
    return [values[:, 0], values[:, 1], values[100:, 0] == 7]


def without_replacement(x):
    picks = paddle.multinomial(x, 3)
    return [picks[:, 0], picks[:, 2], picks[:, 0] == picks[:, 1]]


def permutation(x):
    order = paddle.randperm(SAMPLES)
    return [
        paddle.sort(order) - paddle.arange(SAMPLES),
        order[:1000],
        x + paddle.randperm(SAMPLES, "float32"),
    ]


def dirichlet(x):
    shares = pir_op("dirichlet", x) if IS_PIR else legacy_op("dirichlet", Alpha=x)
    return [shares[:, 0], shares[:, 2], shares.sum(1)]


def random(name, program, **options):
    return Case(name, program, random=True, **options)


ZERO = Values([0.0])

CASES = [
    random(
        "rand",
        lambda x: [x + paddle.rand([40, 100]), x + paddle.uniform([SAMPLES], min=-2, max=5, seed=3)],
        x=ZERO,
    ),
    random(
        "randn",
        lambda x: [
            x + paddle.randn([40, 100]),
            paddle.standard_normal([SAMPLES], "float64"),
            paddle.normal(2.0, 3.0, [SAMPLES]),
        ],
        x=ZERO,
    ),
    random(
        "free_shape",
        lambda x: [paddle.rand(paddle.shape(x), "float64"), paddle.randn([paddle.shape(x)[0], 50])],
        x=BLANK.then(30, 70),
    ),
    random("scalar", lambda x: x + 1e-3 * paddle.rand([]) + 1e-3 * paddle.randn([]), x=BLANK),
    random("two_draws_differ", lambda x: x + paddle.rand([SAMPLES]) - paddle.rand([SAMPLES]), x=ZERO),
    random(
        "bounds_as_tensors",
        lambda low, high: paddle.uniform([SAMPLES], min=low, max=high),
        only=3,
        low=Values([2.0]),
        high=Values([7.0]),
    ),
    random(
        "like",
        lambda x: [paddle.rand_like(x, device="cpu"), paddle.randn_like(x, device="cpu")],
        only=3,
        x=BLANK,
    ),
    random("batch_size_like", batch_size_like, x=BLANK.then(2, 70)),
    random("filled", filled, x=BLANK),
    random("diagonal", with_diagonal, only=2, x=ZERO),
    random("normal_of_tensors", paddle.normal, mean=rows_of(2.0), std=rows_of(0.5)),
    random("log_normal", lambda x: x + paddle.log_normal(0.5, 0.3, [SAMPLES]), only=3, x=ZERO),
    random("truncated_normal", truncated, x=ZERO),
    random("exponential", lambda x: paddle.tensor.exponential_(x + 1, 2.5), x=BLANK),
    random(
        "randint",
        lambda x: [
            paddle.randint(-3, 4, paddle.shape(x)),
            paddle.randint(2**30, shape=[SAMPLES], dtype="int32"),
        ],
        x=BLANK,
    ),
    random("randint_like", lambda x: paddle.randint_like(x, 2, 5), x=BLANK),
    random("filled_with_integers", lambda x: pir_op("random_", x + 1, -2, 3), only=3, x=BLANK),
    random("randperm", permutation, x=ZERO),
    random("bernoulli", lambda x: paddle.split(paddle.bernoulli(x), 4), x=rows_of(0.0, 0.2, 0.7, 1.0)),
    random("multinomial_of_one", paddle.multinomial, x=Values([WEIGHTS] * SAMPLES)),
    random("multinomial_without_replacement", without_replacement, x=Values([WEIGHTS] * SAMPLES)),
    random(
        "multinomial_with_replacement",
        lambda x: [
            *paddle.split(paddle.multinomial(x, SAMPLES, True), 2),
            paddle.multinomial(x[1], SAMPLES, True),
        ],
        x=Values([WEIGHTS, WEIGHTS[::-1]]).then([[1.0, 2.0], [1.0, 0.0]]).then([[1.0], [2.0]]),
    ),
    random(
        "multinomial_count_as_tensor",
        lambda x, n: paddle.multinomial(x, n, True),
        x=Values(WEIGHTS),
        n=Values([SAMPLES]),
    ),
    random("poisson", lambda x: paddle.split(paddle.poisson(x), 3), x=rows_of(0.0, 0.3, 4.0)),
    random("poisson_with_high_rate", paddle.poisson, x=rows_of(2000.0)),
    random("two_poisson_draws_differ", lambda x: paddle.poisson(x) - paddle.poisson(x), x=rows_of(20.0)),
    random(
        "binomial",
        lambda n, p: paddle.split(paddle.binomial(n, p), 6),
        only=3,
        n=rows_of(0, 1, 10, 300, 7, 7, dtype="int64"),
        p=rows_of(0.5, 0.3, 0.8, 0.1, 0.0, 1.0),
    ),
    random(
        "standard_gamma",
        lambda x: paddle.split(paddle.standard_gamma(x), 3),
        only=3,
        x=rows_of(0.3, 1.0, 25.0),
    ),
    random("dirichlet", dirichlet, x=Values([[0.5, 2.0, 6.0]] * SAMPLES)),
]
