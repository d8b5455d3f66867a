"""Compile the functions marked ``@loop`` with numba."""

import dis
import functools
import hashlib
import inspect
import logging
import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

from texref.core.knn import search
from texref.core.loop import Function, compiler
from texref.engine.shortlist import shortlisted_search

try:
    import numba
except ImportError as error:
    raise ImportError(f"the fast engine needs numba: pip install numba ({error})") from error

_built: dict[FunctionType, "_Build"] = {}

log = logging.getLogger(__name__)


class _Notice(numba.core.event.Listener):  # type: ignore[misc]
    """Explains the wait when numba starts to compile one of our loops."""

    def on_start(self, event: object) -> None:
        if compiler.get():
            log.info("compiling the loops, which takes a few seconds the first time")

    def on_end(self, event: object) -> None:
        pass


numba.core.event.register("numba:compile", _Notice())


def compiled(function: Function) -> Function:
    """Return a twin of any function, in which every ``@loop`` that it reaches runs compiled."""
    if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
        raise TypeError("a generator or coroutine runs after its call ends: compile what it calls")

    @functools.wraps(function)
    def twin(*arguments: Any, **options: Any) -> Any:
        token = compiler.set(_Loops().__getitem__)
        try:
            return function(*arguments, **options)
        finally:
            compiler.reset(token)

    return cast(Function, twin)


class _Loops(dict[FunctionType, Any]):
    """The compiled loops of one call. Each is looked over once, when it is first needed."""

    def __missing__(self, loop: FunctionType) -> Any:
        if loop is cast(Any, search).__wrapped__:
            return shortlisted_search
        if loop not in _built or _built[loop].is_stale():
            _built[loop] = _Build(loop)
        return self.setdefault(loop, _built[loop].run)


class _Build:
    """A compiled loop, and what it was made from, since a notebook may replace any of that."""

    def __init__(self, loop: FunctionType) -> None:
        self.watched: list[tuple[Callable[[], Any], Any, bytes]] = []
        self.digest = hashlib.sha256()
        self.helpers: dict[FunctionType, Any] = {}
        copy = self._copy(loop)
        # numba names its cache files after the function, and would miss an edit to a helper.
        copy.__qualname__ = f"{loop.__name__}_{self.digest.hexdigest()[:16]}"
        self.run: Any = numba.njit(copy, nogil=True, no_cfunc_wrapper=True)
        # A user's loop may depend on what the digest cannot see, so it is not kept.
        if loop.__module__.startswith("texref."):
            with suppress(Exception):  # With nowhere to write, each process compiles for itself.
                from texref.engine.cache import SafeCache

                self.run._cache = SafeCache(copy)

    def is_stale(self) -> bool:
        """Tell whether anything that the loop uses was replaced, or changed in place."""
        for look, value, content in self.watched:
            if look() is not value or (content and content != pickle.dumps(value)):
                return True
        return False

    def _watch(self, look: Callable[..., Any], *where: Any) -> Any:
        """Return ``look(*where)``, and note it, since numba keeps such a value as a constant."""
        value = look(*where)
        is_data = not (value is None or callable(value) or isinstance(value, ModuleType | CodeType))
        content = pickle.dumps(value) if is_data else b""
        self.digest.update(content)
        self.watched.append((functools.partial(look, *where), value, content))
        return value

    def _copy(self, function: FunctionType) -> FunctionType:
        """Copy a function so that it calls compiled copies of its helpers."""
        self.helpers[function] = None
        code, scope = self._watch(getattr, function, "__code__"), dict(function.__globals__)
        defaults = self._watch(getattr, function, "__defaults__")
        for cell in function.__closure__ or ():
            self._watch(getattr, cell, "cell_contents")
        for part in _with_nested(code):
            constants = [each for each in part.co_consts if not isinstance(each, CodeType)]
            self.digest.update(part.co_code + repr((constants, part.co_names)).encode())
            value = None
            for step in dis.get_instructions(part):
                if step.opname == "LOAD_GLOBAL":
                    value = self._watch(function.__globals__.get, step.argval)
                    if isinstance(value, FunctionType) and not value.__module__.startswith("numpy"):
                        scope[step.argval] = self._helper(inspect.unwrap(value))
                elif step.opname == "LOAD_ATTR" and isinstance(value, ModuleType):
                    value = self._watch(getattr, value, step.argval, None)
                else:
                    value = None
        return FunctionType(code, scope, None, defaults, function.__closure__)

    def _helper(self, function: FunctionType) -> Any:
        if function not in self.helpers:
            self.helpers[function] = numba.njit(self._copy(function), inline="always")
        elif self.helpers[function] is None:  # It is still being copied.
            raise TypeError(f"{function.__name__} calls itself, which a compiled loop cannot do")
        return self.helpers[function]


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)
