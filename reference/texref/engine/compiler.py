"""Compile the functions marked ``@loop`` with numba. No other file imports it."""

import functools
import hashlib
import marshal
import pickle
import threading
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any, cast

from texref.core.loop import Function
from texref.engine.rebind import globals_read, is_ours, reachable, rebind

try:
    import numba
except ImportError as error:
    raise ImportError(f"the fast engine needs numba: pip install numba ({error})") from error

_dispatchers: dict[str, Callable[..., Any]] = {}
_lock = threading.Lock()


@functools.cache
def compiled(function: Function) -> Function:
    """Return a function's twin, which runs the same code with its loops compiled.

    The twin notices when a notebook reloads or replaces any function or constant
    that it depends on, and builds itself again.
    """
    build = _Build(cast(FunctionType, function))

    @functools.wraps(function)
    def twin(*arguments: Any, **options: Any) -> Any:
        nonlocal build
        if build.is_stale():
            build = _Build(cast(FunctionType, function))
        return build.run(*arguments, **options)

    return cast(Function, twin)


class _Build:
    """A compiled copy of a function, and a note of what it was made from."""

    def __init__(self, function: FunctionType) -> None:
        functions = reachable(function)
        self.code = [(each, each.__code__, each.__defaults__) for each in functions]
        self.values = [
            (each.__globals__, name, value)
            for each in functions
            for name, value in globals_read(each).items()
            if not isinstance(value, ModuleType)
        ]
        with _lock:
            self.run = rebind(function, _compile_if_loop)

    def is_stale(self) -> bool:
        for function, code, defaults in self.code:
            if function.__code__ is not code or function.__defaults__ is not defaults:
                return True
        return any(scope.get(name) is not value for scope, name, value in self.values)


def _compile_if_loop(original: FunctionType, copy: FunctionType) -> Callable[..., Any]:
    if not hasattr(original, "is_loop"):
        return copy
    # numba names its cache files after the function, and would miss an edit to a callee.
    name = copy.__qualname__ = f"{original.__name__}_{_fingerprint(original)}"
    if name not in _dispatchers:
        try:
            _dispatchers[name] = numba.njit(nogil=True, cache=True)(copy)
        except RuntimeError:  # No cache folder can be written.
            _dispatchers[name] = numba.njit(nogil=True)(copy)
    return _dispatchers[name]


def _fingerprint(function: FunctionType) -> str:
    """Hash the loaded code and constants of a loop and its callees. Their files may be newer."""
    digest = hashlib.sha256()
    for each in reachable(function):
        digest.update(marshal.dumps(each.__code__, 2))  # Later formats depend on reference counts.
        digest.update(repr(each.__defaults__).encode())
        for value in globals_read(each).values():
            if is_ours(value):
                digest.update(value.__qualname__.encode())
            elif isinstance(value, ModuleType):
                digest.update(value.__name__.encode())
            else:
                digest.update(pickle.dumps(value))
    return digest.hexdigest()[:16]
