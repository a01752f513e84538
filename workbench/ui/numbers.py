"""Numbers as people read them."""

import math


def rounded(value: float, digits: int = 2) -> str:
    """To so many significant digits.

    >>> rounded(1_149_000), rounded(0.12345, 3)
    ('1,100,000', '0.123')
    """
    return f"{float(f'{value:.{digits}g}'):,.12g}"


def figure(value: float, digits: int = 2) -> str:
    """Like `rounded`, but no digit before the point is lost.

    >>> figure(2412.7), figure(0.456), figure(math.nan)
    ('2,413', '0.46', '–')
    """
    if not math.isfinite(value):
        return "–"
    return rounded(value, max(digits, len(f"{abs(value):.0f}")))


def ends(low: float, high: float) -> list[str]:
    """The ends of a number line, to as many decimals as its length calls for.

    >>> ends(0.00798, 0.9941), ends(1630.4, 3170.2), ends(1000.1, 1000.9)
    (['0.01', '0.99'], ['1,630', '3,170'], ['1,000.1', '1,000.9'])
    """
    decimals = max(0, 1 - math.floor(math.log10(high - low or 1)))
    return [rounded(round(end, decimals) + 0, 12) for end in (low, high)]
