"""paddle.distribution, whose methods are formulas of other operators."""

import paddle
from paddle import distribution as D

from harness import Case, Fixed, Values

ANY = Fixed[2, 3]
POSITIVE = Fixed[2, 3].between(0.5, 3)
SHARE = Fixed[2, 3].between(0.1, 0.9)
COUNTS = Values([[0.0, 2.0, 1.0], [3.0, 0.0, 0.0]])


def measures(distribution, value):
    return [distribution.log_prob(value), distribution.entropy()]


def of_one(name, parameter, value):
    return Case(name, lambda a, x: measures(getattr(D, name)(a), x), only=3, a=parameter, x=value)


def of_two(name, first, value):
    return Case(
        name, lambda a, b, x: measures(getattr(D, name)(a, b), x), only=3, a=first, b=POSITIVE, x=value
    )


def there_and_back(transform, x):
    y = transform.forward(x)
    return [y, transform.inverse(y), transform.forward_log_det_jacobian(x)]


def transform(name, x=ANY):
    return Case(name, lambda x: there_and_back(getattr(D, name)(), x), only=3, x=x)


def simplex(x):
    return x / x.sum(-1, keepdim=True)


def multivariate_normal(mean, factor, x):
    covariance = paddle.matmul(factor, factor, transpose_y=True) + paddle.eye(3)
    return measures(D.MultivariateNormal(mean, covariance), x)


def student(df, a, b, x):
    return measures(D.StudentT(df, a, b), x)


def correlations(concentration, x):
    factor = paddle.tril(x)
    return D.LKJCholesky(3, concentration).log_prob(
        factor / paddle.linalg.norm(factor, axis=-1, keepdim=True)
    )


CASES = [
    of_one("Bernoulli", SHARE, Values([[0.0, 1.0, 1.0]] * 2)),
    of_one("Chi2", POSITIVE, POSITIVE),
    of_one("ContinuousBernoulli", Fixed[2, 3].between(0.1, 0.4), SHARE),
    of_one("Exponential", POSITIVE, POSITIVE),
    of_two("Beta", POSITIVE, SHARE),
    of_two("Cauchy", ANY, ANY),
    of_two("Gamma", POSITIVE, POSITIVE),
    of_two("Gumbel", ANY, ANY),
    of_two("Laplace", ANY, ANY),
    of_two("LogNormal", ANY, POSITIVE),
    of_two("Normal", ANY, ANY),
    of_two("Uniform", Fixed[2, 3].between(-2, 0), SHARE.between(0, 0.5)),
    Case(
        "Binomial",
        lambda n, p, x: D.Binomial(n, p).log_prob(x),
        only=3,
        n=Values([3.0, 4.0, 5.0]),
        p=SHARE,
        x=COUNTS,
    ),
    Case("Categorical", lambda p, x: measures(D.Categorical(p), x), only=3, p=POSITIVE, x=Values([2, 0])),
    Case("Dirichlet", lambda a, x: measures(D.Dirichlet(a), simplex(x)), only=3, a=POSITIVE, x=SHARE),
    Case(
        "Geometric",
        lambda p, x: [D.Geometric(p).log_pmf(x), D.Geometric(p).entropy()],
        only=3,
        p=SHARE,
        x=COUNTS,
    ),
    Case("Multinomial", lambda p, x: measures(D.Multinomial(3, p), x), only=3, p=SHARE, x=COUNTS),
    Case("Poisson", lambda rate, x: D.Poisson(rate).log_prob(x), only=3, rate=POSITIVE, x=COUNTS),
    Case("StudentT", student, only=3, unsavable="if x < y", df=POSITIVE, a=ANY, b=POSITIVE, x=ANY),
    Case(
        "MultivariateNormal",
        multivariate_normal,
        only=3,
        mean=Fixed[3],
        factor=Fixed[3, 3].between(-1, 1),
        x=ANY,
    ),
    Case(
        "LKJCholesky",
        correlations,
        only=3,
        concentration=Fixed[1].between(1, 2),
        x=Fixed[3, 3].between(0.5, 2),
    ),
    Case(
        "Independent",
        lambda a, b, x: measures(D.Independent(D.Normal(a, b), 1), x),
        only=3,
        a=ANY,
        b=POSITIVE,
        x=ANY,
    ),
    Case(
        "TransformedDistribution",
        lambda a, b, x: D.TransformedDistribution(D.Normal(a, b), [D.ExpTransform()]).log_prob(x),
        only=3,
        a=ANY,
        b=POSITIVE,
        x=POSITIVE,
    ),
    Case(
        "kl_divergence",
        lambda a, b: D.kl_divergence(D.Beta(a, b), D.Beta(b, a)),
        only=3,
        a=POSITIVE,
        b=POSITIVE,
    ),
    transform("ExpTransform"),
    transform("SigmoidTransform"),
    transform("StickBreakingTransform", Fixed[2, 3].between(-1, 1)),
    transform("TanhTransform", Fixed[2, 3].between(-1, 1)),
    Case("AbsTransform", lambda x: D.AbsTransform().forward(x), only=3, x=ANY),
    Case("SoftmaxTransform", lambda x: D.SoftmaxTransform().forward(x), only=3, x=ANY),
    Case(
        "AffineTransform",
        lambda a, b, x: there_and_back(D.AffineTransform(a, b), x),
        only=3,
        a=ANY,
        b=POSITIVE,
        x=ANY,
    ),
    Case(
        "PowerTransform", lambda p, x: there_and_back(D.PowerTransform(p), x), only=3, p=POSITIVE, x=POSITIVE
    ),
    Case(
        "ReshapeTransform",
        lambda x: there_and_back(D.ReshapeTransform((2, 3), (3, 2)), x),
        only=3,
        x=Fixed[4, 2, 3],
    ),
    Case(
        "ChainTransform",
        lambda x: there_and_back(D.ChainTransform([D.SigmoidTransform(), D.ExpTransform()]), x),
        only=3,
        x=SHARE,
    ),
    Case(
        "StackTransform",
        lambda x: there_and_back(D.StackTransform([D.SigmoidTransform(), D.ExpTransform()]), x),
        only=3,
        x=ANY,
    ),
    Case(
        "IndependentTransform",
        lambda x: there_and_back(D.IndependentTransform(D.ExpTransform(), 1), x),
        only=3,
        x=ANY,
    ),
]
