"""This module prints results as the Markdown tables of docs/performance.md."""

import statistics


def head(*titles):
    print()
    row(*titles)
    print("|" + "---|" * len(titles))


def row(*cells):
    print(f"| {' | '.join(cell if isinstance(cell, str) else rounded(cell) for cell in cells)} |", flush=True)


def seconds(times):
    return rounded(statistics.median(times)) if times else ""


def milliseconds(times):
    return rounded(statistics.median(times) * 1000) if times else ""


def ratios(numerators, denominators):
    """Compare two contenders round by round, so that a slow moment of the machine falls on both sides."""
    if not (numerators and denominators):
        return ""
    found = [top / bottom for top, bottom in zip(numerators, denominators, strict=True)]
    return f"{rounded(statistics.median(found))} ({rounded(min(found))} to {rounded(max(found))})"


def rounded(number):
    if number >= 99.5 or isinstance(number, int):
        return f"{number:,.0f}"
    return f"{number:.1f}" if number >= 9.995 else f"{number:.2f}" if number >= 0.1 else f"{number:.3f}"
