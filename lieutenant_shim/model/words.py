"""This module has the wording that messages share."""


def counted(count: int, noun: str) -> str:
    """Return a number with its noun, such as `1 cluster` or `2 clusters`."""
    return f"{count} {noun}{'' if count == 1 else 's'}"
