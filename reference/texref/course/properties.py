"""Run a student's Hypothesis properties on the reference and on each known mistake."""

import functools
import math
import pickle
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from types import ModuleType
from typing import Any

import numpy as np

from texref.course.exercises import EXERCISES
from texref.course.steps import Budget, OutOfSteps
from texref.course.student_code import describe
from texref.oracle.mistakes import MISTAKES, Mistake
from texref.oracle.operations import OPERATIONS
from texref.oracle.values import as_json

EXAMPLES = 50
FEWEST_INPUTS = 8  # Different ones, that a test must give to a function.
TEST_STEPS = 500_000  # A call costs a step for each character of its arguments, written out.
SHARE_FOR_FULL_MARKS = 1 / 2
Call = tuple[str, int]  # A function's name, and a hash of its arguments.


def mistakes_for(parts: Collection[str]) -> list[Mistake]:
    """Return the mistakes of the exercises that are set, or all if there are none."""
    return [mistake for mistake in MISTAKES if mistake.operation in parts] or list(MISTAKES)


def enough(mistakes: Collection[Mistake]) -> int:
    """Return how many must be caught for full marks."""
    return math.ceil(SHARE_FOR_FULL_MARKS * len(mistakes))


class Hunt:
    """Lives in the student's process, and changes what ``subject`` does between runs.

    A mistake shows only in calls whose arguments change from one example to the next.
    So a pasted example catches nothing, even inside a property.
    """

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.subject = ModuleType("subject")
        vars(self.subject).update({name: self._forwarder(name) for name in EXERCISES})
        self._examples: list[set[Call]] = []
        self._spared: set[Call] = set()
        self._varied: set[str] = set()
        self._mistake: Mistake | None = None

    def run(self, test: Any, mistakes: list[str]) -> dict[str, Any]:
        """Return which of some mistakes one test catches, and any problem with the test."""
        if not hasattr(test, "hypothesis"):
            return _problem("has no @given, and only properties over generated inputs count")
        if any(mark.name == "parametrize" for mark in getattr(test, "pytestmark", ())):
            return _problem("uses pytest's parametrize. Use @given(st.sampled_from(...))")
        replay = self._prepare(getattr(test, "__func__", test))
        self._spared, self._mistake = set(), None
        if failure := self._failure(test):
            return _problem(f"fails on correct code, so it is not used: {failure}")
        heavy = self.budget.left < 0
        examples = [calls for calls in self._examples if calls] or [set()]
        self._spared |= set.intersection(*examples)
        counts = Counter(name for name, _ in set.union(*examples) - self._spared)
        self._varied = {name for name, count in counts.items() if count >= FEWEST_INPUTS}
        if not self._varied:
            return _problem(
                f"was stopped after {TEST_STEPS:,} steps. Use smaller inputs, or end its loop"
                if heavy
                else f"gives no function of subject {FEWEST_INPUTS} different inputs"
            )
        if not self._failure(replay):  # It fails if the test draws values as it runs.
            test = replay
        caught = []
        for self._mistake in (each for each in MISTAKES if each.name in mistakes):
            if any(map(self._mistake.affects, self._varied)) and self._failure(test):
                caught.append(self._mistake.name)
        self._mistake = None
        if caught and self._failure(test):
            return _problem("passes on correct code at first and then fails, so it is not used")
        return {"caught": caught, "problem": "was cut short. Use smaller inputs" * heavy}

    def _prepare(self, test: Any) -> Callable[[], None]:
        """Give a test the same examples whatever its name and its own settings.

        Return a way to run the examples of its first run again, without the cost of drawing them.
        """
        from hypothesis import HealthCheck, Phase, errors, seed, settings

        inner, passed = test.hypothesis.inner_test, list[Any]()
        np.random.seed(0)

        @functools.wraps(inner)
        def example(*arguments: Any, **options: Any) -> None:
            self._examples.append(set())
            drawn = None
            with suppress(Exception):  # Not everything can be copied.
                drawn = pickle.dumps((arguments, options))
            inner(*arguments, **options)
            passed.append(drawn)

        def replay() -> None:
            for arguments, options in map(pickle.loads, passed):
                with suppress(errors.UnsatisfiedAssumption):
                    inner(*arguments, **options)

        test.hypothesis.inner_test = example
        seed(0)(test)
        test._hypothesis_internal_use_settings = settings(
            max_examples=EXAMPLES,
            derandomize=False,
            database=None,
            deadline=None,
            phases=[Phase.explicit, Phase.generate],
            report_multiple_bugs=False,
            print_blob=False,
            suppress_health_check=list(HealthCheck),
        )
        return replay

    def _failure(self, test: Callable[[], object]) -> str:
        self._examples = [set()]
        self.budget.allow(TEST_STEPS)
        try:
            with suppress(OutOfSteps):
                test()
        except BaseException as error:
            example = " ".join(" ".join(getattr(error, "__notes__", [])).split())
            return f"{describe(error)} {example[:300]}".strip()
        return ""

    def _forwarder(self, name: str) -> Callable[..., Any]:
        def forward(*arguments: Any, **options: Any) -> Any:
            written = repr(as_json([*arguments, *options.items()]))
            self.budget.spend(len(written))
            call = name, hash(written)
            if self._mistake and name in self._varied and call not in self._spared:
                with np.errstate(all="ignore"):
                    return getattr(self._mistake.model, name)(*arguments, **options)
            if self._examples:
                self._examples[-1].add(call)
            try:
                return OPERATIONS[name](*arguments, **options)
            except (TypeError, ValueError):
                self._spared.add(call)  # The mistakes do not check their inputs.
                raise

        forward.__name__ = name
        return forward


def tests_in(owner: object) -> Iterator[tuple[str, Any]]:
    """Find test functions, and the methods of test classes, by pytest's names for them."""
    for name in dir(owner):
        if name.startswith("Test") and isinstance(group := getattr(owner, name), type):
            with suppress(TypeError):  # Like pytest, pass over a class that takes arguments.
                yield from ((f"{name}.{inner}", test) for inner, test in tests_in(group()))
        elif callable(test := getattr(owner, name, None)) and (
            name.startswith("test") or getattr(test, "is_hypothesis_test", False) is True
        ):
            yield name, test


def _problem(words: str) -> dict[str, Any]:
    return {"caught": [], "problem": words}
