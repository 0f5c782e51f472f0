"""Draws salience.png: run `python docs/images/salience.py`."""

from pathlib import Path

import matplotlib
import numpy as np

import gricean
from gricean.plots import style

game = gricean.load("qing-franke", listener_prior="salience")
speakers = gricean.fit(game, "S1", "qing-franke-speaker", where="0 < alpha < 11 and -0.4 < cost < 0.4")
alpha, cost = np.linspace(0.01, 5, 400), np.linspace(-0.4, 0.4, 200)
listener = gricean.evaluate(game, "L1(state=green_circle | utterance)", cost=cost, alpha=alpha)
draws = speakers.sample(1500)
people = {
    "circle": "117 of 180 listeners chose the salient one",
    "green": "115 of 180 listeners chose the green circle",
}

with matplotlib.rc_context(style.STYLE):
    title = "Where salience beats pragmatic reasoning, and where the speakers’ data put the parameters"
    figure, plots = style.panels(2, title, 3.5, 2.9)
    for plot, (word, rival) in zip(plots, [("circle", "blue circle"), ("green", "green square")], strict=True):
        plot.contourf(alpha, cost, listener.sel(utterance=word), [0, 0.5, 1], colors=["#F8DEC6", "#C4DFF0"])
        plot.scatter(*draws.T, 3, style.INK, alpha=0.25, linewidths=0)
        plot.text(0.15, -0.37, f"L1 picks the\nsalient\n{rival}", color="#8F3A00")
        plot.text(4.85, -0.37, "L1 picks the\ngreen circle", color="#005A8D", ha="right")
        plot.annotate("speakers'\nposterior", (2.55, 0.2), (0.3, 0.29), arrowprops={"arrowstyle": "-", "lw": 0.6})
        plot.set(title=f"“{word}”: {people[word]}", xlabel="alpha", ylabel="cost of a colour word")
        plot.label_outer()
Path(__file__).with_suffix(".png").write_bytes(style.render(figure, "png", dpi=200))
