"""A catalogued mistake is the oracle's model with one step replaced, and words to explain it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from texref.oracle.model import RIGHT, Model
from texref.oracle.operations import builds_on

Step = Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Mistake:
    """One way to be wrong, which first shows in ``operation``.

    ``symptom`` says what the output is, and is the lab's hint. ``advice`` says what to do.
    A ``reading`` is no bug: the paper allows it, but our clause chose otherwise.
    """

    name: str
    operation: str
    clause: str
    symptom: str
    advice: str
    model: Model
    reading: bool = False

    def affects(self, operation: str) -> bool:
        """Tell whether an operation runs through the wrong step."""
        if operation in ("idwt", "waverec2") and "filters" in vars(self.model):
            return True
        return operation == self.operation or builds_on(operation, self.operation)


def bug(name: str, operation: str, clause: str, symptom: str, advice: str, **swaps: Any) -> Mistake:
    """Make a mistake whose ``swaps`` replace steps of the model."""
    return Mistake(name, operation, clause, symptom, advice, Model(**swaps))


def reading(
    name: str, operation: str, clause: str, symptom: str, advice: str, **swaps: Any
) -> Mistake:
    """Make a mistake that the paper allows."""
    return Mistake(name, operation, clause, symptom, advice, Model(**swaps), reading=True)


def altered(operation: str, change: Callable[[dict[str, Any]], dict[str, Any]]) -> Step:
    """Return the right operation, with its arguments changed on their way in."""
    right = getattr(RIGHT, operation)
    bind = inspect.signature(right).bind
    return lambda *arguments, **options: right(**change(bind(*arguments, **options).arguments))


def ignoring(operation: str, *names: str) -> Step:
    """Return an operation that leaves some options at their defaults, whatever it is given."""
    return altered(operation, lambda given: {n: v for n, v in given.items() if n not in names})
