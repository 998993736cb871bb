"""Parse Starlark with `while`, which kpt allows and the library's grammar lacks."""

from typing import Any

from starlark import Lexer, StarlarkSyntaxException
from starlark.syntax import ast
from starlark.syntax.parser import Parser
from starlark.syntax.tokens import TokenKind

# What a `while` loop iterates over. No script can spell this name.
FOREVER = "<forever>"


def parse(source: str) -> tuple[ast.StarlarkFile, Any]:
    """Return the script's tree and its table of lines. Each `while` is parsed as an `if`, and made a loop."""
    scanner, loops = Lexer(source), set()
    while "while" in source and (token := scanner.next_token()).kind != TokenKind.EOF:
        if token.kind == TokenKind.WHILE:
            loops.add(token.start)
    characters = list(source)
    for start in loops:
        characters[start : start + len("while")] = "if   "
    lexer = Lexer("".join(characters))
    file = Parser(lexer).parse_file()
    if file.errors:
        raise StarlarkSyntaxException(file.errors)
    _make_loops(file.statements, loops)
    return file, lexer.locs


def _make_loops(statements: list[ast.Statement], starts: set[int]) -> None:
    for index, statement in enumerate(statements):
        for block in ("body", "else_block"):
            _make_loops(getattr(statement, block, []), starts)
        if isinstance(statement, ast.IfStatement) and statement.start in starts:
            span = statement.start, statement.end
            statement.else_block.append(ast.FlowStatement(*span, TokenKind.BREAK))
            unused, forever = ast.Identifier(*span, "<round>"), ast.Identifier(*span, FOREVER)
            statements[index] = ast.ForStatement(*span, unused, forever, [statement])
