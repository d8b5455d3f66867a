"""A case is one input for one operation of a port, with its right answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from texref.oracle.operations import CLAUSES, DEFAULTS, Inputs, call, modelled, required
from texref.oracle.suite.reference import check_model
from texref.oracle.suite.tolerances import UNITS, Bounds, feature_bounds, fits, tolerance
from texref.oracle.values import arrays_in, as_json, flat, numbers, shape


@dataclass(frozen=True, eq=False)
class Case:
    """An input and its ``answer``: a result, a function that gives it, or None for a refusal.

    ``purpose`` says what the case was built to test. ``published`` holds a vector's tolerances.
    """

    operation: str
    name: str
    inputs: Inputs = field(repr=False)
    answer: Any = field(repr=False)
    source: str = "reference"
    clause: str | None = None
    purpose: str = "a random input"
    published: dict[str, float] | None = field(default=None, repr=False)
    layout: str | None = None
    _tolerances: dict[str, float | None] = field(default_factory=dict, init=False, repr=False)
    _bounds: dict[str, Bounds] = field(default_factory=dict, init=False, repr=False)

    def __str__(self) -> str:
        return self.id

    @property
    def id(self) -> str:
        """The permanent name, such as "gf_operator/paper-example"."""
        return f"{self.operation}/{self.name}"

    @property
    def invalid(self) -> bool:
        """Whether the input is one that a port should refuse."""
        return self.answer is None

    @cached_property
    def expected(self) -> Any:
        """The right result, which is worked out when it is first needed."""
        return self.answer() if callable(self.answer) else self.answer

    @property
    def clauses(self) -> tuple[str, ...]:
        """The clauses that the case tests."""
        if self.clause:
            return (self.clause,)
        if self.operation == "dwt":
            return "4.1", "4.3" if self.inputs.get("mode") == "symmetric" else "4.2"
        return CLAUSES[self.operation]

    @property
    def arguments(self) -> Inputs:
        """The inputs, with every option that was left out at its default."""
        return DEFAULTS[self.operation] | self.inputs

    @property
    def request(self) -> Inputs:
        """The inputs as a port is sent them, which is with their layout if they have one."""
        return self.inputs | {"layout": self.layout} if self.layout else self.inputs

    @cached_property
    def arrays(self) -> bool:
        """Whether the inputs and the result are held as arrays, not as lists."""
        return bool(arrays_in(list(self.inputs.values())))

    @cached_property
    def size(self) -> int:
        """The number of values in the input."""
        given = [self.inputs[name] for name in required(self.operation)]
        return sum(each.size for each in arrays_in(given)) or len(numbers(given))

    @cached_property
    def sides(self) -> tuple[int, ...]:
        """The shape of the first argument. For coefficients, twice that of the finest band."""
        first = self.inputs[required(self.operation)[0]]
        if self.operation == "waverec2":
            return tuple(2 * side for side in shape(first[-1][0]))
        return shape(first)

    @property
    def tolerances(self) -> dict[str, float]:
        """The allowed absolute error, for each precision in which one answer alone is right."""
        return {name: t for name in UNITS if (t := self.tolerance(name)) is not None}

    def tolerance(self, precision: str) -> float | None:
        """Return the allowed absolute error, or None if rounding decides the answer."""
        if self.published is not None:
            return self.published.get(precision)
        if self.invalid:
            return 0.0
        if precision not in self._tolerances:
            found = tolerance(self.operation, self.inputs, self.expected, precision)
            self._tolerances[precision] = found
        return self._tolerances[precision]

    def bounds(self, precision: str) -> Bounds | None:
        """Return the range of each feature, for ``pbe_features`` with no published tolerance."""
        if self.operation != "pbe_features" or precision in (self.published or ()):
            return None
        if precision not in self._bounds:
            self._bounds[precision] = feature_bounds(self.arguments, flat(self.expected), precision)
        return self._bounds[precision]

    def fair(self, precision: str) -> bool:
        """Tell whether the case is fair in a precision: no rounding can fail a correct port."""
        if self.invalid or self.operation in ("select_coefficients", "knn_classify"):
            return self.tolerance(precision) is not None
        return fits(self.inputs, precision)

    def run(self, function: Callable[..., Any]) -> Any:
        """Call a port's function on the input, and return the result in the form of ours."""
        return as_json(call(function, self.operation, self.request), self.arrays)


def reference_case(operation: str, name: str, inputs: Inputs, **fields: Any) -> Case:
    """Make a case of any valid input. The model gives the reference's answer when it is needed."""
    check_model(operation)
    return Case(operation, name, inputs, partial(_answer, operation, inputs), **fields)


def _answer(operation: str, inputs: Inputs) -> Any:
    keep_arrays = bool(arrays_in(list(inputs.values())))
    return as_json(modelled(operation, inputs), keep_arrays)
