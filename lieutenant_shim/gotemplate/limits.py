"""These limits bound a template's size, time and memory."""

from collections.abc import Iterable

from lieutenant_shim.gotemplate.errors import LimitError

SOURCE_BYTES = 256 * 1024
DEPTH = 100
STEPS = 100_000
OUTPUT_BYTES = 1024 * 1024


class Budget:
    """A Budget is what all the strings of one object may still use."""

    __slots__ = ("room", "steps")

    def __init__(self) -> None:
        self.steps = STEPS
        self.room = OUTPUT_BYTES

    def step(self, count: int = 1) -> None:
        self.steps -= count
        if self.steps < 0:
            raise LimitError(f"rendering takes more than the limit of {STEPS:,} steps")

    def expect(self, size: int) -> None:
        """Raise unless a string of this size would fit. Call it before making one."""
        if size > self.room:
            raise LimitError("the output, intermediate strings included, is over the limit of 1 MiB")

    def spend(self, size: int) -> None:
        self.expect(size)
        self.room -= size

    def join(self, parts: Iterable[bytes], separator: bytes = b"") -> bytes:
        """Join the parts, and stop once the result would not fit. Whoever keeps the result spends its size."""
        joined = bytearray()
        for index, part in enumerate(parts):
            if index:
                joined += separator
            self.expect(len(joined) + len(part))
            joined += part
        return bytes(joined)


def check_depth(depth: int, what: str, offset: int | None = None) -> None:
    if depth > DEPTH:
        raise LimitError(f"{what} is over the limit of {DEPTH}", offset)
