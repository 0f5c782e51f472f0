import pytest

from gricean_spec import Axis, Model, Parameter, binomial, load, normalize, softmax


def small_model():
    k = Parameter("k", default=1, within="(0, inf)")
    x = Parameter("x", default=1, within="(-inf, inf)")
    p = Parameter("p", default=0.5, within="[0, 1]")
    a = Axis("a", [0, 1, 2])
    prior = binomial(a, 2, p)
    return Model(tables={"prior": prior, "some": normalize(prior * a, over=a), "S": softmax(k * a * x, over=a)})


@pytest.fixture(scope="session")
def small():
    return load(small_model)
