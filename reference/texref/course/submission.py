"""Parse one student's files, and find the work on each part, whatever the files are called."""

import ast
import importlib.util
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from tokenize import TokenError

from texref.course.exercises import FAST_NAMES, PORT, PORTED, PROPERTIES, module_name, part_in_name
from texref.course.uploads import File

MOST_COPIES = 5  # No more copies of one exercise are marked.
BACKUP = re.compile(r"(?<![a-z])(old|backups?|bak)(?![a-z])", re.IGNORECASE)
STUB_LINE = re.compile(r"(\w+) = np\.asarray\(\1\b.*|raise NotImplementedError")
RUNNING_MAGICS = ("time", "capture", "prun")  # These run their code, and keep what it assigns.


def copies_of(part: str, files: Sequence[File]) -> list[File]:
    """Return the files to mark for a part: of those with work on it, the ones that rank first."""
    found = [file for file in files if has_work(file, part)]
    if not found and part != PROPERTIES:  # Running a file shows why it lacks its function.
        named = [file for file in files if is_named(file, part)]
        found = [file for file in named if not any(map(is_stub, statements_in(file)))]
    ranks = {file: _rank(file, part) for file in found}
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
    stubs = [names_set_by(each)[0] for each in statements_in(file) if is_stub(each)]
    return is_named(file, part) or has_work(file, part) or any(answers(n, part) for n in stubs)


def has_work(file: File, part: str) -> bool:
    """Tell whether a file defines a part's function, in a statement that is not the stub."""
    written = [each for each in statements_in(file) if not is_stub(each)]
    if part == PROPERTIES:
        written = [each for each in written if isinstance(each, ast.FunctionDef | ast.ClassDef)]
    broken = [cell for cell in file.cells if isinstance(parse(cell), SyntaxError)]
    if is_named(file, part):  # A part's own file may import its function, or give tests any name.
        names = {name for each in written for name in names_set_by(each)}
        if part != PROPERTIES:
            names &= {*PORTED, *FAST_NAMES} if part == PORT else {part}
        return bool(names or broken)
    if not file.is_notebook and part_in_name(file.stem) in (PORT, PROPERTIES):
        return False
    if not file.is_notebook and part == PROPERTIES and "given(" not in "".join(file.cells):
        return False
    written = [each for each in written if not isinstance(each, ast.Import | ast.ImportFrom)]
    found = [*map(names_set_by, written), *map(names_in_broken, broken)]
    return any(answers(name, part) for each in found for name in each)


def answers(name: str, part: str) -> bool:
    """Tell whether a function of this name answers a part, in a file that holds several."""
    if part == PROPERTIES:
        return name.startswith(("test", "Test"))
    return name in FAST_NAMES if part == PORT else name == part


def is_stub(node: ast.stmt) -> bool:
    """Tell whether a statement defines a function that has nothing of the student's in it."""
    if not isinstance(node, ast.FunctionDef):
        return False
    lines = node.body[1:] if ast.get_docstring(node) else node.body
    return all(STUB_LINE.fullmatch(ast.unparse(line)) for line in lines)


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
    return is_backup(str(file)), not (file.is_notebook or is_named(file, part)), len(file.path)
