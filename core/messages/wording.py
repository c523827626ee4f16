"""Small pieces of English that messages share."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal


def count(number: int, noun: str, plural: str | None = None) -> str:
    """``count(1200, "row")`` is "1,200 rows"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def quote(text: str, *, longest: int = 60) -> str:
    """Users' text in quotation marks, cut short if it is long."""
    return f"“{shorten(text, longest)}”"


def shorten(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def listing(items: Iterable[object], *, most: int = 5) -> str:
    """Gives "a, b and c", or "a, b and 7 more" when there are more than ``most``."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def rows_named(numbers: Iterable[int]) -> str:
    """Gives "row 3" or "rows 3 and 8"."""
    numbers = list(numbers)
    return f"{'row' if len(numbers) == 1 else 'rows'} {listing(numbers)}"


def rounded(value: float, digits: int = 4) -> str:
    """To so many significant digits, and without an exponent at any everyday size."""
    text = f"{float(f'{value:.{digits}g}'):.12g}"
    return f"{Decimal(text):f}" if 1e-9 <= abs(value) < 1 else text


def quantity_text(figure: str, unit: str) -> str:
    """Gives "250 ×10⁹/L", where "250 10⁹/L" would read as one number."""
    return f"{figure} {'×' if re.match('10[^0-9. ]', unit) else ''}{unit}".strip()


def decimals_for(size: float) -> int:
    """That give three significant digits to a number of this size."""
    return max(0, 2 - math.floor(math.log10(abs(size)))) if 0 < abs(size) < math.inf else 0


def amount(value: float, size: float = 0) -> str:
    """In any unit, and never with an exponent: "0.00312", "25,137". ``size`` sets the decimals."""
    return f"{value:z,.{decimals_for(size or value)}f}".replace("-", "−")


def p_text(p: float) -> str:
    """For a table's cell."""
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def p_stated(p: float) -> str:
    """For a sentence."""
    return "P < 0.001" if p < 0.001 else f"P = {p:.3f}"


def percent(share: float) -> str:
    """A whole percentage that never rounds an uncertain thing to 0% or 100%."""
    if 0 < share < 0.01:
        return "<1%"
    if 0.99 < share < 1:
        return ">99%"
    return f"{share:.0%}"
