"""The limits of the search are apart from a model's settings, even those of the same name."""

import pytest

from gricean import BadInput, Proved, load, prove, region
from gricean.cli import prove as prove_command
from gricean.cli import region as region_command

MODEL = """from gricean import *
def model():
    effort, limit = (Parameter(name, 1, "(0, inf)") for name in ("effort", "time_limit"))
    finding = Finding("positive", "T > 0", free=["effort"])
    return Model(tables={"T": effort * limit}, findings=[finding])
"""


@pytest.fixture
def model(tmp_path):
    (tmp_path / "mine.py").write_text(MODEL)
    return str(tmp_path / "mine.py")


@pytest.mark.parametrize("name", ["effort", "time_limit"])
def test_a_parameter_named_as_a_limit_is_like_any_other(model, name):
    assert prove_command.command(model, "T == 3", set_=[f"{name}=3"]) == 0
    with pytest.raises(BadInput, match="both set and left free"):
        prove_command.command(model, "T > 0", set_=[f"{name}=3"], free=[name])
    with pytest.raises(BadInput, match="both set and left free"):
        region_command.command(model, "T > 0", [name], set_=[f"{name}=3"])


def test_an_argument_that_may_be_meant_as_a_setting_is_refused(model):
    with pytest.raises(BadInput, match="both an argument"):
        prove(model, "T < 2", effort=3)
    with pytest.raises(BadInput, match="both an argument"):
        region(model, "T < 2", "effort", time_limit=3)
    assert isinstance(prove(load(model, effort=5), "T == 5", effort=3), Proved)
    assert isinstance(prove(model, "T > 0", ["effort"], effort=3), Proved)


def test_the_limits_apply_to_findings(model):
    assert prove_command.command(model) == 0
    assert prove_command.command(model, time_limit=0) == 3
