"""Parse one student's files, and find the work on each part, whatever the files are called."""

import ast
import importlib.util
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from tokenize import TokenError

from texref.course.exercises import (
    EXERCISES,
    FAST,
    PORT,
    PORTED,
    PROPERTIES,
    module_name,
    part_in_name,
)
from texref.course.uploads import File

MOST_COPIES = 5  # No more copies of one exercise are marked.
BACKUP = re.compile(r"(?<![a-z])(old|backups?|bak)(?![a-z])", re.IGNORECASE)
STUB_LINE = re.compile(r"(\w+) = np\.asarray\(\1\b.*|raise NotImplementedError")
RUNNING_MAGICS = ("time", "capture", "prun")  # These run their code, and keep what it assigns.


def copies_of(part: str, files: Sequence[File]) -> list[File]:
    """Return the files to mark for a part: of those with work on it, the ones that rank first."""
    ranks = {file: _rank(file, part) for file in files if has_work(file, part)}
    best = [file for file, rank in ranks.items() if rank == min(ranks.values())]
    best.sort(key=lambda file: file.stem == module_name(part))
    # Identical copies count once. Later names come first, as Canvas numbers resubmissions.
    return list({file.cells: file for file in best}.values())[::-1][:MOST_COPIES]


def is_backup(path: str) -> bool:
    """Tell whether a path has a word such as "old" in it."""
    return bool(BACKUP.search(path))


def is_named(file: File, part: str) -> bool:
    """Tell whether a .py file is named after a part."""
    return bool(file.cells) and not file.is_notebook and part_in_name(file.stem) == part


def is_for(file: File, part: str) -> bool:
    """Tell whether a file is named after a part, or holds its code or its stub."""
    defined = any(_defines(each, part) for each in statements_in(file))
    return defined or is_named(file, part) or has_work(file, part)


def has_work(file: File, part: str) -> bool:
    """Tell whether a file holds more for a part than the handout gave."""
    statements = statements_in(file)
    broken = [cell for cell in file.cells if isinstance(parse(cell), SyntaxError)]
    if is_named(file, part):
        return bool(broken) or not all(_is_from_handout(each, part) for each in statements)
    if not file.is_notebook and part_in_name(file.stem) in (PORT, PROPERTIES):
        return False
    if not file.is_notebook and part == PROPERTIES and "given(" not in "".join(file.cells):
        return False
    if any(answers(name, part) for cell in broken for name in names_in_broken(cell)):
        return True
    return any(_defines(each, part) and not is_stub(each) for each in statements)


def answers(name: str, part: str) -> bool:
    """Tell whether a function of this name answers a part, in a file that holds several."""
    if part == PROPERTIES:
        return name.startswith(("test", "Test"))
    return name == part if part in EXERCISES else name in [FAST + each for each in PORTED]


def is_stub(node: ast.stmt) -> bool:
    """Tell whether a statement defines a function that has nothing of the student's in it."""
    return isinstance(node, ast.FunctionDef) and all(
        _is_docstring(line) or STUB_LINE.fullmatch(ast.unparse(line)) for line in node.body
    )


def names_set_by(node: ast.AST) -> list[str]:
    """Return the global names that a statement defines, assigns or imports."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return [node.id]
    return [name for child in ast.iter_child_nodes(node) for name in names_set_by(child)]


def names_called_by_functions(file: File) -> set[str]:
    """Return the plain names that a file's functions and classes call."""
    bodies = [s for s in statements_in(file) if isinstance(s, ast.FunctionDef | ast.ClassDef)]
    calls = (node for each in bodies for node in ast.walk(each) if isinstance(node, ast.Call))
    return {call.func.id for call in calls if isinstance(call.func, ast.Name)}


def names_in_broken(cell: str) -> list[str]:
    """Return the names that a cell with a syntax error seems to define or assign."""
    return [a or b for a, b in re.findall(r"\b(?:def|class) +(\w+)|^(\w+) *=", cell, re.MULTILINE)]


def statements_in(file: File) -> list[ast.stmt]:
    """Return the statements of all the cells that can be parsed."""
    trees = map(parse, file.cells)
    return [each for tree in trees if isinstance(tree, ast.Module) for each in tree.body]


@lru_cache(maxsize=4096)
def parse(cell: str) -> ast.Module | SyntaxError:
    """Parse a cell or a script, or return the reason why it cannot be parsed."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return _parsed(cell)
    except SyntaxError as error:
        return error
    except (ValueError, RuntimeError, MemoryError, TokenError) as error:
        return SyntaxError(str(error))


def _parsed(cell: str) -> ast.Module:
    """Parse Python. What is not Python goes through IPython's transformer, if that is installed."""
    try:
        tree = ast.parse(cell)
    except SyntaxError:
        if not importlib.util.find_spec("IPython"):
            raise
        from IPython.core.inputtransformer2 import TransformerManager

        # Comments and blank lines on top would hide a cell magic, and shift the lines' numbers.
        code = re.sub(r"\A([ \t\r]*(#.*)?\n)+", "", cell)
        tree = ast.parse(cell.removesuffix(code) + TransformerManager().transform_cell(code))
    _OpenMagics().visit(tree)
    return tree


class _OpenMagics(ast.NodeTransformer):
    """Puts the code under %time, %%capture or %run in place of IPython's call of the magic."""

    def visit_Expr(self, node: ast.Expr) -> ast.stmt | list[ast.stmt]:
        return _code_under(node.value) or node

    def visit_Assign(self, node: ast.Assign) -> ast.Assign:
        match _code_under(node.value):
            case [ast.Expr(value)]:  # As in "table = %time build()".
                node.value = value
        return node


def _code_under(call: ast.expr) -> list[ast.stmt]:
    """Return the statements that a call such as run_line_magic("time", "x = 1") would run."""
    match call:
        case ast.Call(
            ast.Attribute(attr="run_line_magic" | "run_cell_magic" as method),
            [ast.Constant(str(magic)), *_, ast.Constant(str(code))],
        ):
            if magic == "run" and (script := re.search(r"([^\W\d]\w*)\.py\b", code)):
                code = f"from {script[1]} import *"
            elif magic not in RUNNING_MAGICS:
                return []
            if method == "run_cell_magic":
                return _parsed("\n" * call.lineno + code).body
            with suppress(SyntaxError):  # That spoils only this line.
                return _parsed("\n" * (call.lineno - 1) + code).body
    return []


def _rank(file: File, part: str) -> tuple[bool, bool, int]:
    """Put backups last, then scripts that are not named after the part, then deeper files."""
    return is_backup(str(file)), not (file.is_notebook or is_named(file, part)), len(file.place)


def _defines(node: ast.stmt, part: str) -> bool:
    """Tell whether a statement defines or assigns a function that answers a part."""
    is_import = isinstance(node, ast.Import | ast.ImportFrom)
    if is_import or (part == PROPERTIES and not isinstance(node, ast.FunctionDef | ast.ClassDef)):
        return False
    return any(answers(name, part) for name in names_set_by(node))


def _is_from_handout(node: ast.stmt, part: str) -> bool:
    """Tell whether a statement in a part's own file is of a kind that the handout put there."""
    if isinstance(node, ast.ImportFrom):
        return not {*names_set_by(node)} & {*(PORTED if part == PORT else [part])}
    strategy = part == PROPERTIES and isinstance(node, ast.Assign)
    return isinstance(node, ast.Import) or strategy or _is_docstring(node) or is_stub(node)


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
