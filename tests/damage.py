"""Random damage to a file, for fuzzing the readers."""

import re

PIECES = [
    *',;\t\n" {}[]:-.0',
    *["", "\n\n", "null", "NA", "1e999", "1/0", "²", "0,5", "[]", "{}", "true", "state", "utterance", "5%", "log(0)"],
    *['"rows"', '"probs"', '"exact"', "1e-999999999", "total", "\\ud800", "[[1]]", "alpha", "L1"],
]


def damage(random, text):
    tokens = re.findall(r'"[^"]*"|[\w.]+|\W', text)
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(tokens) + 1)
        stop = start + random.choice([0, 1, 1, 1, 1, 2, 9, 99])
        tokens[start:stop] = [random.choice(random.choice([PIECES, tokens or PIECES]))]
    return "".join(tokens)
