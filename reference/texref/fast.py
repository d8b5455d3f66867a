"""The names of ``texref``, with the loops compiled by numba. Needs the ``fast`` extra.

    from texref import fast
    features = fast.gf_features(image)

Results and errors are the same, bit for bit. Batch functions use all the cores.
``compiled`` gives the twin of any other function, such as a baseline or your own.
"""

import functools
from typing import Any, cast

import texref
from texref import *  # noqa: F403
from texref.core.loop import Function
from texref.engine.compiler import compiled
from texref.engine.runner import Engine, all_cores

__all__ = [*texref.__all__, "compiled"]


def _on_fast_engine(function: Function) -> Function:
    @functools.wraps(function)
    def batch(*arguments: Any, **options: Any) -> Any:
        return function(*arguments, **{"engine": Engine("fast", all_cores()), **options})

    return _ours(cast(Function, batch))


def _ours(function: Function) -> Function:
    function.__module__ = __name__  # Pickle finds a function by its module and name.
    return function


for _name in texref.__all__:
    _function = getattr(texref, _name)
    if _name in ("extract_features", "train", "classify", "evaluate"):
        globals()[_name] = _on_fast_engine(_function)
    elif getattr(_function, "__module__", "").startswith("texref.core."):
        globals()[_name] = _ours(compiled(_function))
