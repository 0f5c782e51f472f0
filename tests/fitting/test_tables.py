"""Data as R, pandas and experiment software save it gives the clean file's likelihood, or is refused."""

import json
from math import log

import pandas as pd
import pytest
from scipy import stats

import gricean
from gricean import BadInput

COUNTS = pd.read_csv(gricean.dataset("qing-franke-speaker")).query("count > 0")
TRIALS = COUNTS.loc[COUNTS.index.repeat(COUNTS["count"])].drop(columns="count").reset_index(drop=True)
WIDE = pd.crosstab(TRIALS["state"], TRIALS["utterance"])
AT_ONE = stats.binom.logpmf([135, 81, 119], 144, [2 / 3, 1 / 2, 2 / 3]).sum()  # alpha = 1 and no cost
PIVOT = COUNTS.pivot_table(index="state", columns="utterance", values=["count"])
FROM_R = WIDE.assign(_row=WIDE.index).to_dict("records")  # as jsonlite writes a data frame
BY_PERSON = TRIALS.assign(person=TRIALS.index % 7)


def fitted(data, **options):
    return gricean.fit("qing-franke", "S1", data, cost=0, **options)


def saved(tmp_path, text):
    (path := tmp_path / "data.csv").write_text(text, newline="")
    return path


READABLE = {
    "dplyr": COUNTS.rename(columns={"count": "n"}).to_csv(index=False),
    "as.data.frame": COUNTS.rename(columns={"count": "Freq"}).to_csv(),
    "size": TRIALS.groupby(["state", "utterance"]).size().to_csv(),
    "crosstab": WIDE.to_csv(),
    "table": WIDE.rename_axis(None).to_csv(),
    "pivot": COUNTS.pivot(index="state", columns="utterance", values="count").to_csv(na_rep="NA"),
    "row totals": WIDE.assign(Total=144).to_csv(),
    "wide by person": BY_PERSON.groupby(["person", "state"])["utterance"].value_counts().unstack().to_csv(),
    "dplyr by person": BY_PERSON.value_counts().rename("n").to_csv(),
    "a person with no answers": WIDE.to_csv() + "blue_circle,,,,\n",
    "constant n": TRIALS.assign(n=432).to_csv(),
}


@pytest.mark.parametrize("name", READABLE)
def test_tables_of_counts_read_as_their_trials(tmp_path, name):
    assert fitted(saved(tmp_path, READABLE[name])).log_likelihood == pytest.approx(AT_ONE)


def test_pandas_tallies_read_as_their_trials():
    for data in (WIDE, TRIALS.value_counts(), TRIALS.groupby(["state", "utterance"]).size(), PIVOT, FROM_R):
        assert fitted(data).log_likelihood == pytest.approx(AT_ONE)


REFUSED = {
    "column people may hold counts": COUNTS.rename(columns={"count": "people"}).to_csv(),
    "column size may hold counts": BY_PERSON.value_counts().rename("size").to_csv(),
    "column k may hold counts": COUNTS.rename(columns={"count": "k"}).assign(n=144).to_csv(),
    "column n may hold counts": TRIALS.assign(n=TRIALS.index % 5).to_csv(),
    "line 2, column blue: the count is missing": WIDE.to_csv().replace("119", ""),
    "2,000 seems to have a thousands separator": COUNTS.to_csv(sep=";").replace("135", "2,000"),
    "labels of state across the top": WIDE.T.to_csv(),
    "column proportion may hold counts": TRIALS.groupby("state").value_counts(normalize=True).to_csv(),
    "bleu is not a label": WIDE.rename(columns={"blue": "bleu"}).to_csv(),
    "other is not a label": WIDE.assign(other=[0, 1, 0]).to_csv(),
    "'All' is not a label of state": pd.crosstab(TRIALS["state"], TRIALS["utterance"], margins=True).to_csv(),
    "line 5 has the same situation as line 2": pd.concat([WIDE, WIDE[:1]]).to_csv(),
    "is not a count": (WIDE / 144).to_csv(),
    "--column utterance=said": TRIALS.rename(columns={"utterance": "said"}).to_csv(),
    "the state is missing": "state,utterance\n,blue\n",
    "every answer in data.csv is missing": "state,utterance\nblue_circle,NA\n",
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_table_that_could_be_misread_is_refused(tmp_path, message):
    with pytest.raises(BadInput, match=message):
        fitted(saved(tmp_path, REFUSED[message]))


def test_counts_that_may_be_a_slip_get_a_remark(tmp_path):
    twice = fitted(saved(tmp_path, pd.concat([COUNTS, COUNTS[:1]]).to_csv(index=False)))
    assert twice.trials == 432 + 135 and "line 8 has the same cell as line 2" in str(twice)
    assert "percentages" in str(fitted((WIDE / 1.44).round()))
    assert len(fitted(COUNTS).notes) == len(fitted(TRIALS).notes)


def test_dplyrs_n_is_not_taken_for_the_setting_n():
    data = pd.DataFrame({"utterance": "some", "state": [1, 2, 3], "n": [3, 12, 16]})
    with pytest.raises(BadInput, match="the setting n, or counts"):
        gricean.fit("apples-joint", "L0", data)
    expected = stats.multinomial.logpmf([3, 12, 16], 31, [3 / 31, 12 / 31, 16 / 31])
    assert gricean.fit("apples-joint", "L0", data, count="n").log_likelihood == pytest.approx(expected)


def test_a_wide_table_may_have_a_structure_in_each_row(tmp_path):
    text = "n,utterance,X1,X2,X3\n2,some,0,1,NA\n3,some,0,0,1\n"
    fit = gricean.fit("apples-joint", "L0", saved(tmp_path, text), base_rate=0.5)
    assert fit.log_likelihood == pytest.approx(log(1 / 3 * 1 / 7))
    with pytest.raises(BadInput, match="X3 is not a label"):
        gricean.fit("apples-joint", "L0", saved(tmp_path, text.replace("NA", "4")))


def test_rows_with_no_answer_are_left_out_and_counted(tmp_path):
    text = TRIALS.assign(rt=500).to_csv(index=False) + ",,9000\nblue_circle,NA,3000\nblue_circle,null,3000\n"
    fit = fitted(saved(tmp_path, text))
    assert fit.log_likelihood == pytest.approx(AT_ONE)
    assert "3 of 435 rows (the first is data.csv, line 434)" in str(fit)
    screens = saved(tmp_path, "screen,n,utterance,state\nwelcome,,,\ntrial,2,some,2\n")
    assert gricean.fit("apples-joint", "L0", screens, base_rate=0.5).log_likelihood == pytest.approx(log(1 / 3))


def test_an_answer_that_pandas_may_have_blanked_is_not_left_out():
    data = [{"observed": 3, "access": 3, "utterance": word} for word in ("all", None)]
    with pytest.raises(BadInput, match="is missing, or is the label"):
        gricean.fit("apples-joint", "S1", data)
    with pytest.raises(BadInput, match="row 2, column access: part of the answer is missing"):
        gricean.fit("apples-joint", "L1", [{"utterance": "some", "state": 3, "access": a} for a in (3, None)])


def test_columns_are_given_the_models_names(cli, tmp_path):
    data = TRIALS.rename(columns={"state": "target", "utterance": "said"}).assign(State="Ohio", count=TRIALS.index)
    command = ["fit", "qing-franke", "S1", "--data", saved(tmp_path, data.to_csv()), "--set", "cost=0"]
    done = cli(
        *command, "--column", "state=target", "--column", "utterance=said", "--count", "none", "--format", "json"
    )
    assert json.loads(done.out)["results"][0]["log_likelihood"] == pytest.approx(AT_ONE)
    assert "state=target" in cli(*command, "--column", "target=state").err
