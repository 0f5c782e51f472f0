"""The marks of mathematics in plain text, LaTeX and MathML. Names and labels stay text in each."""

import html
import re
from collections.abc import Sequence

from gricean.output.formats import latex_number, latex_text
from gricean.output.streams import printable

_GREEK_NAMES = "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθκλμνξπρστφχψω", strict=True))

_LATEX_LETTERS = {letter: f"\\{name}" for name, letter in GREEK.items()}
_LATEX_SIGNS = {
    "·": r"\cdot", "−": "-", "∝": r"\propto", "|": r"\mid", "∈": r"\in", "≤": r"\le", "≥": r"\ge", "≠": r"\ne",
    "∨": r"\lor", "…": r"\dots", "\\": r"\backslash", "negative": "-", " ": "", "gap": r"\quad",
}  # fmt: skip


def _symbol(name: str) -> tuple[str, list[str], str]:
    """A name as its stem, subscripts and primes: L1_state is L with 1 and state below it."""
    bare = name.rstrip("′")
    primes = name[len(bare) :]
    match = re.fullmatch(r"([^\W\d_]+)([0-9]*)(?:_(\w+))?", bare)
    if match and (len(match[1]) == 1 or match[1] in GREEK):
        return GREEK.get(match[1], match[1]), [part for part in match.groups()[1:] if part], primes
    return bare, [], primes


class Text:
    """Plain text. It has one line to write on, so fractions and exponents need brackets."""

    is_flat = True

    def name(self, name: str) -> str:
        return name

    def words(self, text: str) -> str:
        return printable(text).replace("\n", "\\n")

    def number(self, text: str) -> str:
        return text.replace("-", "−", 1) if text.startswith("-") else text

    def sign(self, sign: str) -> str:
        return {",": ", ", "negative": "−", "…": "…", " ": " ", "gap": "  "}.get(sign, f" {sign} ")

    def function(self, name: str) -> str:
        return name

    def row(self, *parts: str) -> str:
        return "".join(parts)

    def fence(self, marks: str, body: str) -> str:
        return marks[0] + body + marks[1]

    def fraction(self, numerator: str, denominator: str) -> str:
        return f"{numerator} / {denominator}"

    def power(self, base: str, exponent: str) -> str:
        return f"{base}^{exponent}"

    def sum(self, indices: Sequence[str]) -> str:
        return f"Σ_{','.join(indices)} "

    def grid(self, rows: Sequence[Sequence[str]], stubs: int) -> str:
        """The first row is the heading, and the first `stubs` columns hold labels."""
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "".join(("\n    " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows)

    def line(self, *parts: str) -> str:
        return self.row(*parts).replace(" \n", "\n")


class Latex(Text):
    is_flat = False

    def _word(self, word: str) -> str:
        if word in _LATEX_LETTERS:
            return _LATEX_LETTERS[word]
        if not word.isascii():
            return self.words(word)
        return word if word.isdigit() or (len(word) == 1 and word != "_") else f"\\mathrm{{{latex_text(word)}}}"

    def name(self, name: str) -> str:
        stem, below, primes = _symbol(name)
        return self._word(stem) + "'" * len(primes) + (f"_{{{','.join(map(self._word, below))}}}" if below else "")

    def words(self, text: str) -> str:
        return f"\\text{{{latex_text(text)}}}"

    def number(self, text: str) -> str:
        return latex_number(text)

    def sign(self, sign: str) -> str:
        return ", " if sign == "," else f" {_LATEX_SIGNS.get(sign, sign)} "

    def function(self, name: str) -> str:
        return f"\\{name}" if name in ("exp", "log") else f"\\operatorname{{{name}}}"

    def fence(self, marks: str, body: str) -> str:
        left, right = (r"\{", r"\}") if marks == "{}" else (marks[0], marks[1])
        return f"\\left{left}{body}\\right{right}" if r"\sum" in body or r"\frac" in body else left + body + right

    def fraction(self, numerator: str, denominator: str) -> str:
        return f"\\frac{{{numerator}}}{{{denominator}}}"

    def power(self, base: str, exponent: str) -> str:
        return f"{{{base}}}^{{{exponent}}}"

    def sum(self, indices: Sequence[str]) -> str:
        return f"\\sum_{{{','.join(indices)}}} "

    def grid(self, rows: Sequence[Sequence[str]], stubs: int) -> str:
        head, *body = (" & ".join(f"{{{cell}}}" for cell in row) for row in rows)
        columns = "l" * stubs + "|" + "c" * (len(rows[0]) - stubs)
        return f"\\begin{{array}}{{{columns}}} {head} \\\\ \\hline " + " \\\\ ".join(body) + " \\end{array}"

    def line(self, *parts: str) -> str:
        return re.sub(r" +", " ", self.row(*parts)).strip()


class MathML(Text):
    is_flat = False

    def _word(self, word: str) -> str:
        return f"<mn>{word}</mn>" if word.isdigit() else f"<mi>{html.escape(word)}</mi>"

    def name(self, name: str) -> str:
        stem, below, primes = _symbol(name)
        mark = self._word(stem)
        if below:
            mark = f"<msub>{mark}{self.row(self.sign(',').join(map(self._word, below)))}</msub>"
        return self.row(mark, f'<mo lspace="0" rspace="0">{primes}</mo>') if primes else mark

    def words(self, text: str) -> str:
        # Not <mtext>, which counts as a space, so that a comma between two labels would be spaced as a prefix.
        unbroken = html.escape(super().words(text)).replace(" ", "&#160;")
        return f'<mi mathvariant="normal">{unbroken}</mi>'

    def number(self, text: str) -> str:
        mantissa, _, exponent = text.partition("e")
        digits = f"<mn>{super().number(mantissa)}</mn>"
        if not exponent:
            return digits
        return self.row(digits, self.sign("×"), self.power("<mn>10</mn>", self.number(str(int(exponent)))))

    def sign(self, sign: str) -> str:
        if sign in (" ", "gap"):
            return f'<mspace width="{"0.2" if sign == " " else "1"}em"></mspace>'
        special = {"negative": '<mo form="prefix">−</mo>', "|": "<mo>∣</mo>", "·": "<mo>⋅</mo>"}
        return special.get(sign, f"<mo>{html.escape(sign)}</mo>")

    def function(self, name: str) -> str:
        return f"<mi>{name}</mi>"

    def row(self, *parts: str) -> str:
        return f"<mrow>{''.join(parts)}</mrow>"

    def fence(self, marks: str, body: str) -> str:
        stretchy = "true" if "<munder>" in body or "<mfrac>" in body else "false"
        left, right = (f'<mo stretchy="{stretchy}">{mark}</mo>' for mark in marks)
        return self.row(left, body, right)

    def fraction(self, numerator: str, denominator: str) -> str:
        return f"<mfrac>{self.row(numerator)}{self.row(denominator)}</mfrac>"

    def power(self, base: str, exponent: str) -> str:
        return f"<msup>{self.row(base)}{self.row(exponent)}</msup>"

    def sum(self, indices: Sequence[str]) -> str:
        return f"<munder><mo>∑</mo>{self.row(self.sign(',').join(indices))}</munder>"

    def grid(self, rows: Sequence[Sequence[str]], stubs: int) -> str:
        lines = ("".join(f"<mtd>{cell}</mtd>" for cell in row) for row in rows)
        return f"<mtable>{''.join(f'<mtr>{line}</mtr>' for line in lines)}</mtable>"

    def line(self, *parts: str) -> str:
        return f'<math xmlns="http://www.w3.org/1998/Math/MathML" displaystyle="true">{self.row(*parts)}</math>'
