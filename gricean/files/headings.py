"""The words with which people head the columns of a game."""


def with_plurals(words: str) -> frozenset[str]:
    return frozenset(word + ending for word in words.split() for ending in ("", "s"))


AXIS_WORDS = {
    "utterance": with_plurals("utterance utt word message signal expression sentence"),
    "state": with_plurals("state object obj world referent target situation"),
}
VALUE_WORDS = with_plurals("value probability prob p weight freq count true truth truth_value prior cost")
HEADINGS = VALUE_WORDS.union(*AXIS_WORDS.values())
