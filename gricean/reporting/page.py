"""Writes the report. All text from a model passes through `escape`, and the page forbids scripts besides."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import count
from typing import Any

from gricean.display.findings import reach
from gricean.display.fits import comparison_parts, verdict_on
from gricean.display.listings import as_html, assignments, escape
from gricean.display.things import equations_html, verdict_rows
from gricean.output import json_settings
from gricean.plots import plot
from gricean.plots.style import render
from gricean.proving.findings import Decided
from gricean.reporting.chapters import Chapter
from gricean_spec.errors import shorten

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_REFUTED = "Notes on claims that are not true as written"
_KEY = (
    "<p class=quiet><b>Proved</b> means true for every value in the range shown, by exact arithmetic and not by "
    "sampling. <b>Refuted</b> comes with a counterexample. <b>Unknown</b> means that neither was reached. "
    "A setting that a finding does not name has the value listed under its model.</p>"
)


def _chart(thing: Any, about: str, serials: Iterator[int], kind: str | None = None) -> str:
    figure = plot(thing, kind=kind)
    svg = render(figure, "svg", dpi=150, **{"svg.fonttype": "none"}).decode()
    svg = re.sub(r"<metadata>.*?</metadata>|<style.*?</style>", "", svg[svg.index("<svg") :], flags=re.S)
    prefix = f"c{next(serials)}-"  # Ids are the whole page's, and only tags are touched: a label may hold anything.
    svg = re.sub(r"<[^>]+>", lambda tag: re.sub(r'( id="|href="#|url\(#)', rf"\1{prefix}", tag[0]), svg)
    svg = re.sub(r"\n\s+", "\n", svg).replace("<svg ", '<svg role="img" ', 1)
    svg = svg.replace(">", f"><title>{html.escape(about)}</title>", 1)
    # On a phone a chart shrinks only so far, and then scrolls.
    return f'<figure style="--least:{figure.get_figwidth() * 44:.0f}px">{svg}</figure>'


def _prose(text: str) -> str:
    def marked(paragraph: str) -> str:
        code = re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(paragraph))
        return re.sub(r"(?<![\w*])\*(\w[^*<]*)\*(?![\w*])", r"<i>\1</i>", code)

    return "\n".join(f"<p>{marked(paragraph)}</p>" for paragraph in text.split("\n\n") if paragraph)


def _badge(decided: Decided) -> str:
    verdict = decided.verdict.verdict
    surprise = "" if decided.as_expected else f" <span class='badge surprise'>expected {decided.expected}</span>"
    return f"<span class='badge {verdict}'>{verdict}</span>{surprise}"


def _finding(decided: Decided, anchor: str) -> str:
    verdict = decided.verdict
    rows = [("claim", verdict.claim), ("range", reach(verdict.range, decided.finding) or "at the settings listed")]
    if verdict.verdict != "proved" and decided.finding.each:
        rows.append(
            ("with", assignments((name, verdict.settings.get(name, "its default")) for name in decided.finding.each))
        )
    rows += [row for row in verdict_rows(verdict) if row[0] != "range"]
    facts = "".join(f"<dt>{name}</dt><dd><code>{escape(shorten(text, 1500))}</code></dd>" for name, text in rows)
    says = escape(decided.finding.says or decided.name)
    name = f" <span class=name>{escape(decided.name)}</span>" if decided.finding.says else ""
    return f"<li id={anchor}><p>{_badge(decided)} {says}{name}</p><dl>{facts}</dl></li>"


def _groups(chapter: Chapter) -> dict[str, list[tuple[int, Decided]]]:
    titles = {"proved": "Proved", "refuted": _REFUTED, "unknown": "Not decided"}
    numbered = list(enumerate(chapter.findings))
    groups = {title: [pair for pair in numbered if pair[1].verdict.verdict == key] for key, title in titles.items()}
    return {title: group for title, group in groups.items() if group}


def _chapter(chapter: Chapter, anchor: str, serials: Iterator[int]) -> Iterator[str]:
    model = chapter.model
    yield f"<section id={anchor}><h2>{escape(model.name)}</h2>{_prose(model.family.description)}"
    if settings := assignments(json_settings(model).items()):
        yield f"<p class=quiet>Settings: <code>{escape(settings)}</code></p>"
    yield f"<h3>Equations</h3><div class=equations>{equations_html(model)}</div>"
    for title, group in _groups(chapter).items():
        yield f"<h3>{title}</h3><ul class=findings>{''.join(_finding(d, f'{anchor}-{i}') for i, d in group)}</ul>"
    if chapter.posteriors:
        yield "<h3>Posteriors</h3>"
    for posterior in chapter.posteriors:
        yield f"<h4><code>{escape(posterior.query)}</code></h4>"
        if hasattr(posterior.floats, "dims"):
            untitled = posterior.floats.copy()
            untitled.attrs = {"is_probability": posterior.floats.attrs["is_probability"]}
            yield _chart(untitled, f"Chart of {posterior.query}", serials)
        if posterior.listing is None:
            yield "<p class=quiet>Too many cells to list here: <code>gricean exact</code> gives them.</p>"
        else:
            kind = "Exact values, to six certain digits" if posterior.is_exact else "Floating-point values"
            rows = len(posterior.listing.rows)
            shown = " open" if rows <= 8 else " class=long" if rows > 30 else ""
            yield f"<details{shown}><summary>{kind}</summary>{as_html([posterior.listing])}</details>"
    for i, (study, comparison) in enumerate(chapter.studies):
        yield f"<h3 id={anchor}-fit-{i}>Fit to data: {escape(study.name)}</h3>{_prose(study.says)}"
        if len(comparison) > 1:
            yield _chart(comparison, "The evidence for each model", serials)
        yield as_html(comparison_parts(comparison))
        if comparison.best.maximum:
            yield _chart(comparison.best, "The fitted model against the data", serials)
        yield f"<div class=quiet>{_prose(study.credit)}</div>"
    yield "</section>"


def _summary(chapters: Sequence[Chapter]) -> Iterator[str]:
    findings = [(f"m{i}-{j}", c, decided) for i, c in enumerate(chapters) for j, decided in enumerate(c.findings)]
    totals = Counter(decided.verdict.verdict for _, _, decided in findings)
    kinds = ("proved", "refuted", "unknown")
    if findings:
        yield "<p class=totals>" + "".join(f"<span class={k}><b>{totals[k]}</b> {k}</span>" for k in kinds) + "</p>"
        yield _KEY
    yield "<div class=scroll>"
    yield "<table class=overview><thead><tr><th>model<th>proved<th>of those, over a range<th>refuted<th>unknown<tbody>"
    for i, chapter in enumerate(chapters):
        tally = Counter(decided.verdict.verdict for decided in chapter.findings)
        ranges = sum(d.verdict.verdict == "proved" and bool(d.verdict.range) for d in chapter.findings)
        cells = "".join(f"<td>{n or '–'}" for n in (tally["proved"], ranges, tally["refuted"], tally["unknown"]))
        yield f"<tr><td><a href=#m{i}>{escape(chapter.model.name)}</a>{cells}"
    yield "</table></div>"
    lists = {
        "Not as expected": [found for found in findings if not found[2].as_expected],
        _REFUTED: [f for f in findings if f[2].as_expected and f[2].verdict.verdict == "refuted"],
    }
    for title, found in lists.items():
        if found:
            yield f"<h2>{title}</h2><ul class=brief>"
            for anchor, chapter, decided in found:
                says = escape(decided.finding.says or decided.verdict.claim)
                badge = "" if decided.as_expected else _badge(decided)
                yield f"<li><a href=#{anchor}>{escape(chapter.model.name)}</a> {badge} {says}"
            yield "</ul>"
    if any(chapter.studies for chapter in chapters):
        yield "<h2>Fits to data</h2><ul class=brief>"
        for i, chapter in enumerate(chapters):
            for j, (study, comparison) in enumerate(chapter.studies):
                best = comparison.best
                outcome = ", ".join(f"{name} = {x:.4g}" for name, x in (best.means or best.estimates).items())
                outcome = verdict_on(comparison) if len(comparison) > 1 or not best.maximum else outcome
                link = f"<a href=#m{i}-fit-{j}>{escape(chapter.model.name)}: {escape(study.name)}</a>"
                yield f"<li>{link} {escape(outcome)}"
        yield "</ul>"


def page(chapters: Sequence[Chapter]) -> str:
    names = ", ".join(chapter.model.name for chapter in chapters) if len(chapters) <= 3 else f"{len(chapters)} models"
    serials = count()
    lines = [
        "<!doctype html><html lang=en><head><meta charset=utf-8>",
        '<meta name=viewport content="width=device-width, initial-scale=1">',
        f'<meta http-equiv=Content-Security-Policy content="{_POLICY}">',
        f"<title>gricean: {html.escape(names)}</title>",
        f"<style>{files(__package__).joinpath('report.css').read_text(encoding='utf-8')}</style></head><body><main>",
        f"<h1>Report on {escape(names)}</h1>",
        *_summary(chapters),
        *(line for i, chapter in enumerate(chapters) for line in _chapter(chapter, f"m{i}", serials)),
        "</main></body></html>\n",
    ]
    return "\n".join(lines)
