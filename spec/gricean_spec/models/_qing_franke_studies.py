"""The model comparisons of Qing and Franke (2015), under assumptions that are gricean's own."""

from pathlib import Path
from typing import Any

from gricean_spec import Study

_SPEAKERS = {"speaker_goal": ["belief", "action"], "speaker_belief": ["uniform", "salience"]}
_DATA = Path(__file__).parent / "data"  # in full, so that a copy of the model finds it too
_SPEAKER_DATA = _DATA / "qing-franke-speaker.csv"
_WHERE = "0 < alpha < 11 and -0.4 < cost < 0.4"
_CREDIT = "Data: Qing and Franke (2015), Table {}, taken at second hand."
_LISTENERS: dict[str, Any] = {
    "where": _WHERE,
    "settings": {"truthful": True, "listener_alpha": "alpha"},
    "sweep": {"listener_goal": ["belief", "action"], "listener_prior": ["uniform", "salience"], **_SPEAKERS},
    "prior": ("S1", _SPEAKER_DATA),
    "credit": _CREDIT.format(2),
}

STUDIES = (
    Study(
        "Speakers",
        "S1",
        _SPEAKER_DATA,
        where=_WHERE,
        settings={"truthful": True},
        sweep=_SPEAKERS,
        says="144 people named each object. The flat priors, and the rule that speakers say only true words, are "
        "gricean's assumptions: the paper's prior on alpha was not available.",
        credit=_CREDIT.format(1),
    ),
    Study(
        "Listeners, all answers",
        "L1",
        _DATA / "qing-franke-listener.csv",
        says="180 people chose an object for each word. gricean reads the paper's informed, correlated prior as the "
        "same speaker's posterior, with listener_alpha tied to alpha. One person chose the green square after "
        '"circle", which rules out every belief-oriented listener.',
        **_LISTENERS,
    ),
    Study(
        "Listeners, without one answer",
        "L1",
        _DATA / "qing-franke-listener-trimmed.csv",
        says='The same comparison without the one person who chose the green square after "circle". The best listener '
        "above rests on that answer.",
        **_LISTENERS,
    ),
)
