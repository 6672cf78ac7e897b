"""Setting users' text in any script, with the fonts that the system has."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font, LoadFlags, StyleFlags

from geockm.phrases import first_few

_USUAL = "DejaVu Sans"  # comes with matplotlib
_BLANK = "\N{WHITE SQUARE}"
_BOLD_WIDENING = 1.13
_SLACK = 1e-6  # a text fits a column that was measured by it
# Where to wrap, the best first: between clauses, outside a range such as "2 to 40, even", and anywhere.
_BREAKS = ("(?<=; )|(?<=, )(?=and |plus )", "(?<= )(?<! to )(?!to |even|odd|unnumbered)", "(?<= )", "")
_UNFIT = re.compile(r"(?i)last ?resort|colou?r ?emoji")  # they claim letters that they cannot print


class Fonts:
    """The fonts that `texts` need. Letters that no font has are printed as a box, with one notice."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._fonts = [FT2Font(font_manager.findfont(_properties((_USUAL,), 10, "normal")))]
        missing = _lacking(self._fonts[0], set(_printable("".join(texts))))
        spares = _system_fonts(missing) if missing else {}
        while gains := {path: len(has & missing) for path, has in spares.items() if has & missing}:
            best = max(gains, key=gains.__getitem__)
            font_manager.fontManager.addfont(best)
            self._fonts.append(FT2Font(best))
            missing -= spares[best]
        self._missing = sorted(missing)
        self._blanks = str.maketrans(dict.fromkeys(missing, _BLANK))
        self._advance = cache(self._measure)

    @property
    def notices(self) -> list[str]:
        """One notice if letters cannot be printed."""
        if not self._missing:
            return []
        return [
            f"No font on this computer has the letters {first_few(self._missing, len(self._missing))}, so "
            "they are printed as boxes. Install a font for their script, such as one of the Noto fonts."
        ]

    def clean(self, text: str, room: float = float("inf"), *, bold: bool = False) -> str:
        """`text` as it can be printed on one line, cut to `room` times the font's size."""
        text = _printable(text).translate(self._blanks)
        if self.width(text, bold=bold) <= room + _SLACK:
            return text
        used, room = self.width("…"), room / (_BOLD_WIDENING if bold else 1)
        return "".join(letter for letter in text if (used := used + self._advance(letter)) <= room) + "…"

    def wrap(self, text: str, room: float) -> list[str]:
        """`text` as lines of at most `room` times the font's size. Clauses stay whole if they can."""
        lines = [""]
        for piece in self._pieces(self.clean(text), room, _BREAKS):
            if lines[-1] and self.width((lines[-1] + piece).rstrip()) > room + _SLACK:
                lines.append("")
            lines[-1] += piece
        return [line.rstrip() for line in lines]

    def _pieces(self, text: str, room: float, breaks: Sequence[str]) -> list[str]:
        if not breaks or self.width(text.rstrip()) <= room + _SLACK:
            return [text]
        return [piece for part in re.split(breaks[0], text) for piece in self._pieces(part, room, breaks[1:])]

    def width(self, text: str, *, bold: bool = False) -> float:
        """About how wide `text` is, as a multiple of the font's size."""
        return sum(map(self._advance, text)) * (_BOLD_WIDENING if bold else 1)

    def font(self, text: str, size: float, *, bold: bool = False) -> font_manager.FontProperties:
        """The font for `text`. Only the usual one is sure to have a bold face."""
        if text.isascii():
            return _properties((_USUAL,), size, "bold" if bold else "normal")
        return _properties(tuple(font.family_name for font in self._fonts), size, "normal")

    def _measure(self, letter: str) -> float:
        font = next((font for font in self._fonts if font.get_char_index(ord(letter))), None)
        if font is None:
            return 1
        font.set_size(100, 72)
        return float(font.load_char(ord(letter), LoadFlags.NO_HINTING).linearHoriAdvance) / 2**16 / 100


@cache
def _properties(families: tuple[str, ...], size: float, weight: str) -> font_manager.FontProperties:
    return font_manager.FontProperties(family=list(families), style="normal", weight=weight, size=size)


def _printable(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufe00-\ufe0f]", " ", unicodedata.normalize("NFC", text))


def _system_fonts(letters: set[str]) -> dict[str, set[str]]:
    """Which of `letters` each font has that is neither bold nor italic, the plainest font first."""
    found = {}
    # The system is asked afresh, since matplotlib's own list misses fonts that were installed after it.
    for path in sorted(font_manager.findSystemFonts(), key=_plainest_first):
        with suppress(OSError, RuntimeError):  # a damaged font
            font = FT2Font(path)
            if (
                font.scalable
                and font.style_flags == StyleFlags.NORMAL
                and not _UNFIT.search(font.family_name)
            ):
                found[path] = letters - _lacking(font, letters)
    return found


def _lacking(font: FT2Font, letters: set[str]) -> set[str]:
    return {letter for letter in letters if not font.get_char_index(ord(letter))}


def _plainest_first(path: str) -> tuple[bool, bool, int, str]:
    name = Path(path).stem.lower()
    styled = re.search(r"light|thin|medium|semi|black|condensed|mono", name)
    return bool(styled), "sans" not in name, len(name), path
