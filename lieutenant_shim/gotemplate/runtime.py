"""The state of one rendering is kept here, apart from the template, which threads share.

Blocks and template calls go on a stack of our own. Python's could not hold 100 calls of 100 nested blocks.
"""

from collections.abc import Callable, Iterable, Iterator

from lieutenant_shim.gotemplate.errors import Error, ExecError, shorten
from lieutenant_shim.gotemplate.limits import Budget
from lieutenant_shim.gotemplate.values import Value

Step = Callable[["Run"], None]


class Variables:
    """These are the variables of one template call. The dot is one of them, named `.`."""

    def __init__(self, dot: Value, depth: int = 0) -> None:
        self.values: dict[str, Value | None] = {".": dot, "$": dot}
        self.shadowed: list[tuple[str, Value | None]] = []
        self.depth = depth

    def get(self, name: str) -> Value:
        value = self.values.get(name)
        if value is None:
            raise ExecError(f"undefined variable {shorten(name)}")
        return value

    def declare(self, name: str, value: Value) -> None:
        self.shadowed.append((name, self.values.get(name)))
        self.values[name] = value

    def assign(self, name: str, value: Value) -> None:
        self.get(name)
        self.values[name] = value

    def mark(self) -> int:
        return len(self.shadowed)

    def release(self, mark: int) -> None:
        """End the declarations made since the mark."""
        while len(self.shadowed) > mark:
            name, value = self.shadowed.pop()
            self.values[name] = value


class Run:
    def __init__(self, data: Value, budget: Budget, strict: bool) -> None:
        self.budget = budget
        self.strict = strict
        self.variables = Variables(data)
        self.output = bytearray()
        self.holes: dict[int, str] = {}
        """This has each missing key, by the offset of the action that printed it."""
        self._blocks: list[tuple[Iterator[Step], Variables, int, int]] = []

    def write(self, text: bytes) -> None:
        self.budget.spend(len(text))
        self.output += text

    def enter(self, steps: Iterable[Step], mark: int, offset: int) -> None:
        """Run the steps next. After them, the variables are again as they were at the mark."""
        self._blocks.append((iter(steps), self.variables, mark, offset))

    def leave(self, count: int = 1) -> None:
        _, self.variables, mark, _ = self._blocks[-count]
        self.variables.release(mark)
        del self._blocks[-count:]

    def execute(self, steps: Iterable[Step]) -> None:
        self.enter(steps, 0, 0)
        try:
            while self._blocks:
                step = next(self._blocks[-1][0], None)
                if step is None:
                    self.leave()
                else:
                    step(self)
        except Error as error:
            error.blame(self._blocks[-1][3])
            raise
