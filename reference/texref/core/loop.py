"""The mark on the loops, and the names of the arrays that they work on."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

Function = TypeVar("Function", bound=Callable[..., Any])


def loop(function: Function) -> Function:
    """Mark a function that ``texref.fast`` compiles. The function is left as it is.

    A loop takes only arrays and numbers and trusts its caller to have checked
    them, because compiled code does not check its indices.
    """
    vars(function)["is_loop"] = True
    return function
