"""Run a student's file one statement at a time, with its imports under our control.

Imports find the same modules on every machine, and the reference can *stand in* for the
student's earlier exercises. This keeps honest work apart from the reference. It is no sandbox.
"""

import ast
import builtins
import linecache
import operator
import os
import re
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import update_wrapper
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from texref.core.filters import filter_pair
from texref.course.errors import TAG, describe, describe_syntax_error, locate
from texref.course.exercises import EXERCISES, FAST_NAMES, module_name, part_in_name
from texref.course.limits import COUNTER, Limits, OverLimit, compile_counting
from texref.course.properties import hypothesis_with_our_settings
from texref.course.submission import (
    copies_of,
    is_stub,
    names_called_by_functions,
    names_in_broken,
    names_set_by,
    parse,
)
from texref.course.uploads import File, without_copy_mark
from texref.oracle.operations import OPERATIONS

STATEMENT_STEPS = 3_000_000  # For each statement outside a function.
STAND_IN_STEPS = 20  # For each call of the reference, so that an endless loop around one ends soon.
BARRED = {"texref", "pywt", "importlib", "tkinter"}
ALLOWED = {"numpy", "hypothesis", "pytest", *sys.stdlib_module_names} - BARRED
FUNCTIONS = (*EXERCISES, *FAST_NAMES)
SHELL_METHODS = ("system", "getoutput", "run_line_magic", "run_cell_magic")  # They stay unrun.
LEFT_OUT = "a statement that hung or crashed is left out, which matters only if a function needs it"
RUNNING = "running-statement"  # This file names the statement that a dead worker was running.
Function = Callable[..., Any]


class Program:
    """Runs a student's ``main`` file and what it imports, with ``seconds`` for each statement.

    ``subject`` is the module that property tests call. Before a call, the worker sets which
    exercises come ``earlier`` than the marked one, and for which the reference ``stands_in``.
    """

    def __init__(
        self, files: Sequence[File], main: File, limits: Limits, seconds: float, subject: ModuleType
    ) -> None:
        self.files, self.main, self.limits, self.seconds = files, main, limits, seconds
        self.subject, self.folder = subject, Path.cwd()
        self.earlier: Collection[str] = EXERCISES
        self.stands_in: Collection[str] = EXERCISES
        self.in_property = False  # A property test may not call the student's own exercises.
        self.stood_in: set[str] = set()  # The exercises for which the reference was called.
        self.refusal = ""  # The reference's reason for refusing the student's arguments.
        self.functions: dict[str, Function] = {}  # The exercises that the main file defines.
        self.errors: list[str] = []  # The failures outside functions that are worth telling.
        self.why_missing: dict[str, str] = {}  # For a name, why the statement that sets it failed.
        self._modules: dict[File, ModuleType] = {}
        self._running = ""  # The name under which the running statement would be skipped.

    def load(self, file: File) -> ModuleType:
        """Run a file, once. A statement that fails costs only what depends on it."""
        if file in self._modules:
            return self._modules[file]
        title = "__main__" if file.is_notebook else f"lab_{len(self._modules)}"
        module = self._modules[file] = sys.modules[title] = ModuleType(title)
        names = vars(module)
        # With __file__ in the module itself, Hypothesis would look for constants on the disk.
        names["__builtins__"] = vars(builtins) | {
            "__file__": file.path[-1],
            "__import__": lambda *arguments, **options: self._import(file, *arguments, **options),
            COUNTER: self.limits.spend,
            "display": _ignore,
            "get_ipython": lambda: SimpleNamespace(**dict.fromkeys(SHELL_METHODS, _ignore)),
        }
        part = None if file.is_notebook else part_in_name(file.stem)
        if file == self.main and not part:  # A file of all the answers may lack any exercise.
            names["__builtins__"] |= {name: self._exercise(name, None) for name in EXERCISES}
        # Failures are reported from the exercise's own file and from helpers, and from no others.
        self._run(file, names, quiet=not part if file == self.main else bool(part))
        for name in FUNCTIONS:
            own = names.get(name)
            if callable(own) and own is not vars(self.subject).get(name):
                names[name] = self._exercise(name, own)
                if file == self.main:
                    self.functions[name] = own
            elif name == part:
                names[name] = self._exercise(name, None)
        return module

    def describe(self, error: BaseException) -> str:
        """Say what was raised and where, and for a missing name, why it is missing."""
        if isinstance(error, NameError) and error.name in self.why_missing:
            return f"{describe(error)}, because of {self.why_missing[error.name]}"
        return describe(error)

    def _run(self, file: File, names: dict[str, Any], quiet: bool) -> None:
        """Run all of a file's statements. With ``quiet``, failures are not put in ``errors``."""
        needed = {*FUNCTIONS, *names_called_by_functions(file)}
        for n, cell in enumerate(file.cells, 1):
            title = TAG + (f"cell {n}" if file.is_notebook else str(file))
            linecache.cache[title] = len(cell), None, cell.splitlines(True), title
            if isinstance(tree := parse(cell), SyntaxError):
                reason = describe_syntax_error(tree, cell, title)
                self._note_failure(names_in_broken(cell), reason, file.is_notebook)
                continue
            for statement in tree.body:
                if is_stub(statement) and names_set_by(statement)[0] in names:
                    continue  # A stub that was left below the answer does not replace it.
                before = names["__builtins__"] | names
                self._execute(statement, title, names, quiet)
                # A trial such as "sum = 0" or "dwt = dwt(x)" must not undo a function.
                for name in needed & names.keys():
                    if callable(before.get(name)) and not callable(names[name]):
                        names[name] = before[name]

    def _execute(self, statement: ast.stmt, title: str, names: dict[str, Any], quiet: bool) -> None:
        """Run one statement. One that goes over a limit ends the worker, and the next skips it."""
        if isinstance(statement, ast.Import) and len(statement.names) > 1:
            for alias in statement.names:  # In "import matplotlib, numpy", only the first fails.
                single = ast.copy_location(ast.Import([alias]), statement)
                self._execute(single, title, names, quiet)
            return
        sets = names_set_by(statement)
        key = f"skip{hash((title, statement.lineno, ast.dump(statement)))}"
        if (self.folder / key).exists():
            self._note_failure(sets, f"{LEFT_OUT} {locate(title, statement.lineno)}", quiet=False)
            return
        outer, self._running = self._running, key  # An import runs statements within a statement.
        (self.folder / RUNNING).write_text(key)
        try:
            with self.limits.of(STATEMENT_STEPS, self.seconds):
                exec(compile_counting(statement, title), names)
            for name in sets:
                self.why_missing.pop(name, None)
        except (OverLimit, MemoryError):
            os._exit(1)  # Only a new process is free of its memory and its half-done work.
        except BaseException as error:
            self._note_failure(sets, self.describe(error), quiet)
        self._running = outer
        (self.folder / RUNNING).write_text(outer)

    def _note_failure(self, missing: list[str], reason: str, quiet: bool) -> None:
        self.why_missing.update(dict.fromkeys(missing, reason))
        if not quiet:
            self.errors.append(reason)

    def _import(
        self,
        importer: File,
        name: str,
        globals: object = None,
        locals: object = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> Any:
        """Take the place of ``__import__``, and raise ``ImportError`` for what is not allowed."""
        top, last = name.partition(".")[0], name.rpartition(".")[2]
        if not level and top in ALLOWED:
            module = builtins.__import__(name, fromlist=fromlist)
            return hypothesis_with_our_settings() if module.__name__ == "hypothesis" else module
        if name in ("texref.course.notebook", "texref.core.filters"):  # The handout's own imports.
            return SimpleNamespace(Checker=_ignore, filter_pair=filter_pair, subject=self.subject)
        if top in BARRED:
            raise ModuleNotFoundError(f"{top} is not allowed here, so this earns no marks")
        if found := self._handed_in(importer, last):
            if not fromlist:  # "import lib.helpers" binds lib, which must lead to helpers.
                for inner in reversed(name.split(".")[1:]):
                    found = SimpleNamespace(**{inner: found})
            return found
        modules = {each: self._handed_in(importer, each) for each in fromlist or ()}
        if modules and all(modules.values()):  # As in "from . import helpers".
            return SimpleNamespace(**modules)
        for file in self.files:
            if file.path[-2:] == (last, "__init__.py"):
                return self.load(file)
        raise ModuleNotFoundError(
            f"{name} is neither a file that was handed in, nor NumPy, nor part of Python", name=name
        )

    def _handed_in(self, importer: File, name: str) -> Any:
        """Return the module of one of the student's files, or of one that the lab supplies."""
        if name == "subject":
            return self.subject
        if name == "supplied":
            supplied = {each: self._exercise(each, None) for each in EXERCISES}
            return SimpleNamespace(**supplied, filter_pair=filter_pair)
        others = [file for file in self.files if file != importer]
        scripts = [file for file in others if file.cells and not file.is_notebook]
        found = [file for file in scripts if name in (file.stem, without_copy_mark(file.stem))]
        home = importer.path[:-1]
        found.sort(key=lambda file: (file.path[:-1] != home, len(file.path), file.stem != name))
        part = part_in_name(name) if re.match(r"ex\d", name) or name in EXERCISES else None
        if part and (name == module_name(part) or not found):
            # The last of these is an empty file, so that a missing exercise still has a stand-in.
            found = [*copies_of(part, others), *found, File((f"{part}.py",))]
        return self.load(found[0]) if found else None

    def _exercise(self, name: str, own: Function | None) -> Function:
        """Return a function that calls the student's ``own`` exercise, or else the reference."""

        def reference(*arguments: Any, **options: Any) -> Any:
            self.limits.spend(STAND_IN_STEPS)
            if name == "gf_add" and not options:  # Like a student's, this takes whole arrays too.
                return operator.xor(*arguments)
            return OPERATIONS[name](*arguments, **options)

        def exercise(*arguments: Any, **options: Any) -> Any:
            if self.in_property:
                raise ImportError(f"a property tests subject.{name}, and may not call your own")
            if name not in self.earlier:
                if own is None:
                    raise ImportError(f"{name} is not supplied here: only earlier exercises are")
                return own(*arguments, **options)
            if name in self.stands_in:
                self.stood_in.add(name)
                try:
                    return reference(*arguments, **options)
                except (TypeError, ValueError) as error:  # The student's own may take more.
                    self.refusal = self.refusal or f"look at what you pass to {name}: {error}"
            if own:
                with suppress(NotImplementedError):
                    return own(*arguments, **options)
            return reference(*arguments, **options)

        exercise.__name__ = name
        return update_wrapper(exercise, own) if own else exercise


def _ignore(*arguments: object, **options: object) -> Any:
    """Take the place of ``display``, ``check`` and IPython's shell, and do nothing."""
    return _ignore
