"""The parser builds the syntax tree, accepting exactly what Go accepts. It knows nothing of execution."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TypeVar

from lieutenant_shim.gotemplate import hints, lexer, limits, literals, nodes, unicode
from lieutenant_shim.gotemplate.errors import ParseError, shorten
from lieutenant_shim.gotemplate.lexer import Token

T = TypeVar("T")

_CONSTANTS = {"true": True, "false": False, "nil": None}
_KEYWORDS = {"block", "break", "continue", "define", "else", "end", "if", "range", "template", "with"}
_LITERALS: dict[str, Callable[[str], bytes | int | float | complex]] = {
    "string": literals.string,
    "number": literals.number,
    "character": literals.character,
}


def parse(source: str, functions: Collection[str]) -> nodes.Tree:
    return _Parser(source, functions).tree()


class _Parser:
    def __init__(self, source: str, functions: Collection[str]) -> None:
        self.source = source
        self.functions = functions
        self.tokens = lexer.tokens(source)
        self.token = next(self.tokens)
        self.returned: list[Token] = []
        self.count = 0
        self.templates: dict[bytes, nodes.Body] = {}
        self.written: set[bytes] = set()  # The templates that are not blank.
        self.variables = {"$": None}  # An ordered set, so a block's own can be dropped from the end.
        self.assigned: set[str] = set()
        self.typed: list[nodes.Function] = []
        self.depth = 0
        self.loops = 0

    def take(self) -> Token:
        taken = self.token
        self.token = self.returned.pop() if self.returned else next(self.tokens, taken)
        self.count += 1
        return taken

    def accept(self, text: str) -> bool:
        """Take the next token of an action if it is this keyword or symbol."""
        return self.token.text == text and bool(self.take())

    def unexpected(self, expected: str) -> ParseError:
        return ParseError(f"unexpected {shorten(self.token.text)}: expected {expected}", self.token.offset)

    def close(self) -> None:
        if self.token.kind != "close":
            raise self.unexpected("}}")
        self.take()

    @contextmanager
    def nested(self, opener: Token) -> Iterator[None]:
        self.depth += 1
        limits.check_depth(self.depth, "the nesting of blocks and parentheses", opener.offset)
        yield
        self.depth -= 1

    # tree = body EOF
    def tree(self) -> nodes.Tree:
        body = self.body()
        if self.token.kind != "eof":
            raise ParseError(f"unexpected {{{{ {self.token.text} }}}}: no block is open", self.token.offset)
        self.register(nodes.ROOT, body, 0)
        only = body[0] if len(body) == 1 else None
        last = only.commands[-1][0] if isinstance(only, nodes.Pipeline) and not only.variables else None
        for function in self.typed:
            if function is not last:
                raise ParseError("typed must end the only action of a string with no other text", function.offset)
        return nodes.Tree(self.templates, frozenset(self.assigned), bool(self.typed), self.count)

    # body = { text | "{{" action }, up to the end of the source or the keyword "else" or "end"
    def body(self) -> nodes.Body:
        statements: list[nodes.Statement] = []
        while self.token.kind != "eof":
            token = self.take()
            if token.kind == "text":
                statements.append(nodes.Text(token.offset, token.text.encode()))
            elif self.token.text in ("else", "end"):
                break
            elif self.token.text == "define" and not self.depth:
                self.definition(self.take(), self.name())
            else:
                statements.append(self.action())
        return tuple(statements)

    # action = control | include | ("break" | "continue") "}}" | pipeline "}}"
    def action(self) -> nodes.Statement:
        keyword = self.token
        if keyword.text in ("if", "with", "range"):
            return self.control(self.take())
        if keyword.text in ("template", "block"):
            return self.include(self.take())
        if keyword.text in ("break", "continue"):
            if not self.loops:
                raise ParseError(f"{keyword.text} is outside the body of a range", keyword.offset)
            self.take()
            self.close()
            return nodes.Jump(keyword.offset, keyword.text)
        pipeline = self.pipeline()
        self.close()
        return pipeline

    # control = keyword branch { "else" keyword branch } [ "else" "}}" body ] "end" "}}"
    # branch = pipeline "}}" body
    def control(self, keyword: Token) -> nodes.Choice | nodes.Range:
        known, loop = len(self.variables), keyword.text == "range"
        branches = []
        otherwise: nodes.Body = ()
        with self.nested(keyword):
            while True:
                pipeline = self.pipeline(loop)
                self.close()
                self.loops += loop
                branches.append((pipeline, self.body()))
                self.loops -= loop
                if not self.accept("else"):
                    break
                if loop or not self.accept(keyword.text):
                    self.close()
                    otherwise = self.body()
                    break
        self.end(keyword)
        while len(self.variables) > known:
            self.variables.popitem()
        if loop:
            return nodes.Range(keyword.offset, *branches[0], otherwise)
        return nodes.Choice(keyword.offset, keyword.text, tuple(branches), otherwise)

    def end(self, opener: Token) -> None:
        if self.token.kind == "eof":
            raise ParseError(f"unclosed {{{{ {opener.text} }}}}: expected {{{{ end }}}}", opener.offset)
        if not self.accept("end"):
            raise self.unexpected(f"the {{{{ end }}}} of {{{{ {opener.text} }}}}")
        self.close()

    # include = "template" string [ pipeline ] "}}" | "block" string pipeline definition
    def include(self, keyword: Token) -> nodes.Include:
        name = self.name()
        pipeline = None if keyword.text == "template" and self.token.kind == "close" else self.pipeline()
        if keyword.text == "block":
            self.definition(keyword, name)
        else:
            self.close()
        return nodes.Include(keyword.offset, name, pipeline)

    def name(self) -> bytes:
        if self.token.kind != "string":
            raise self.unexpected("a template's name in quotes")
        return self.literal(literals.string)

    # definition = "}}" body "end" "}}"
    def definition(self, keyword: Token, name: bytes) -> None:
        self.close()
        outer = self.variables, self.loops
        self.variables, self.loops = {"$": None}, 0
        with self.nested(keyword):
            body = self.body()
        self.end(keyword)
        self.variables, self.loops = outer
        self.register(name, body, keyword.offset)

    def register(self, name: bytes, body: nodes.Body, offset: int) -> None:
        """Add a named template. A blank one gives way to another of the same name."""
        if name not in self.written:
            self.templates[name] = body
        if not all(isinstance(node, nodes.Text) and not unicode.trim(node.text) for node in body):
            if name in self.written:
                raise ParseError(f"template {hints.quoted(name)} is defined twice", offset)
            self.written.add(name)

    # pipeline = [ declaration ] command { "|" command } [ "|" ]
    def pipeline(self, loop: bool = False) -> nodes.Pipeline:
        offset = self.token.offset
        variables, assigns = self.declaration(loop)
        commands = [self.command()]
        while self.accept("|") and not self.at_end():
            commands.append(self.command())
            first = commands[-1][0]
            if isinstance(first, nodes.Constant) or first == nodes.Variable(first.offset, "."):
                raise ParseError("a value cannot follow |: expected a function", first.offset)
        return nodes.Pipeline(offset, self.token.offset, tuple(commands), variables, assigns)

    def at_end(self) -> bool:
        return self.token.kind == "close" or self.token.text == ")"

    # declaration = variable [ "," variable ] (":=" | "=")
    def declaration(self, loop: bool) -> tuple[tuple[str, ...], bool]:
        names: list[str] = []
        sign = ","
        while sign == "," and self.token.kind == "variable":
            variable = self.take()
            if self.token.text not in (":=", "=", ","):
                self.returned.append(self.token)
                self.token = variable
                break
            sign = self.take().text
            if sign == "," and (names or not loop or self.token.kind != "variable"):
                raise ParseError("only range takes a second variable, and none a third", variable.offset)
            names.append(variable.text)
            self.variables[variable.text] = None
        if sign == "=":
            self.assigned.update(names)
        return tuple(names), sign == "="

    # command = operand { space operand }
    def command(self) -> nodes.Command:
        operands = [self.operand()]
        while not self.at_end() and self.token.text != "|":
            if not self.token.spaced:
                raise self.unexpected("a space, | or }}")
            operands.append(self.operand())
        return tuple(operands)

    # operand = term { field } | field { field }
    def operand(self) -> nodes.Operand:
        first = self.token
        names = [self.take().text[1:]] if first.kind == "field" else []
        base = nodes.Variable(first.offset, ".") if names else self.term()
        while self.token.kind == "field" and not self.token.spaced:
            if first.kind == "dot" or isinstance(base, nodes.Constant):
                raise self.unexpected("a space, | or }}")
            names.append(self.take().text[1:])
        return nodes.Chain(first.offset, base, tuple(names)) if names else base

    # term = literal | "." | variable | function | "(" pipeline ")"
    def term(self) -> nodes.Operand:
        kind, text, offset, _ = self.token
        if kind in _LITERALS:
            return nodes.Constant(offset, self.literal(_LITERALS[kind]))
        if kind == "variable" and text not in self.variables:
            raise ParseError(f"undefined variable {shorten(text)}", offset)
        if kind in ("dot", "variable"):
            return nodes.Variable(offset, self.take().text)
        if text in _CONSTANTS:
            return nodes.Constant(offset, _CONSTANTS[self.take().text])
        if kind == "word" and text not in _KEYWORDS:
            return self.function()
        if text != "(":
            raise self.unexpected("a value")
        with self.nested(self.take()):
            pipeline = self.pipeline()
        if not self.accept(")"):
            raise ParseError("unclosed parenthesis: expected )", offset)
        return pipeline

    def function(self) -> nodes.Function:
        _, name, offset, _ = self.token
        if name not in self.functions:
            raise ParseError(hints.unknown_function(name, self.functions, self.source[:offset]), offset)
        node = nodes.Function(offset, self.take().text)
        if name == "typed":
            self.typed.append(node)
        return node

    def literal(self, convert: Callable[[str], T]) -> T:
        token = self.take()
        try:
            return convert(token.text)
        except ValueError:
            advice = "; strings take double quotes" if token.kind == "character" else ""
            raise ParseError(f"bad {token.kind} {shorten(token.text)}{advice}", token.offset) from None
