"""Copy a function so that it calls other versions of its helpers.

The compiler uses this to swap each loop for its compiled form, and the oracle to
swap one helper for a mistaken one. The originals are never touched.
"""

import functools
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import Any


def global_names(code: CodeType) -> Iterator[str]:
    """Yield every name that some code may look up, in its nested scopes too."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from global_names(constant)


def globals_read(function: FunctionType) -> dict[str, Any]:
    """Return the module-level values that a function names."""
    scope = function.__globals__
    return {name: scope[name] for name in global_names(function.__code__) if name in scope}


def is_ours(value: object) -> bool:
    """Tell the functions that may lead to a loop from those of libraries."""
    return isinstance(value, FunctionType) and (
        str(value.__module__).startswith("texref.") or hasattr(value, "is_loop")
    )


def reachable(function: FunctionType) -> list[FunctionType]:
    """Return a function and all of our functions that it calls, however indirectly."""
    found = [function]
    for caller in found:
        for value in globals_read(caller).values():
            if is_ours(value) and value not in found:
                found.append(value)
    return found


def rebind(
    function: FunctionType, choose: Callable[[FunctionType, FunctionType], Callable[..., Any]]
) -> Callable[..., Any]:
    """Copy a function and its helpers, using ``choose(original, copy)`` in place of each."""
    copies = {original: _copy(original) for original in reachable(function)}
    chosen = {original: choose(original, copy) for original, copy in copies.items()}
    for original, copy in copies.items():
        for name, value in globals_read(original).items():
            if is_ours(value):
                copy.__globals__[name] = chosen[value]
    return chosen[function]


def _copy(function: FunctionType) -> FunctionType:
    scope = dict(function.__globals__)
    copy = FunctionType(function.__code__, scope, None, function.__defaults__, function.__closure__)
    copy.__kwdefaults__ = function.__kwdefaults__
    functools.update_wrapper(copy, function)
    return copy
