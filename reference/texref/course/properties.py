"""Run a student's Hypothesis properties on the reference and on each known mistake."""

import functools
import math
import pickle
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from texref.course.errors import describe
from texref.course.exercises import EXERCISES
from texref.course.limits import Limits, OverLimit
from texref.oracle.mistakes import MISTAKES, Mistake
from texref.oracle.operations import OPERATIONS
from texref.oracle.values import as_json

EXAMPLES = 50
FEWEST_INPUTS = 8  # A test must give a function so many different inputs.
TEST_STEPS = 500_000  # A call costs a step for each character of its arguments, written out.
SHARE_FOR_FULL_MARKS = 1 / 2
Call = tuple[str, int]  # A function's name, and a hash of its arguments.


def mistakes_for(parts: Collection[str]) -> list[Mistake]:
    """Return the mistakes of the exercises that are set, or all if there are none."""
    return [mistake for mistake in MISTAKES if mistake.operation in parts] or list(MISTAKES)


def needed_for_full_marks(mistakes: Collection[Mistake]) -> int:
    """Return how many of the mistakes a student's tests must catch."""
    return math.ceil(SHARE_FOR_FULL_MARKS * len(mistakes))


def hypothesis_with_our_settings() -> SimpleNamespace:
    """Return Hypothesis as students import it: our settings apply, and theirs have no effect."""
    import hypothesis

    hypothesis.settings.register_profile(
        "lab",
        max_examples=EXAMPLES,
        derandomize=False,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.explicit, hypothesis.Phase.generate],
        report_multiple_bugs=False,
        print_blob=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    hypothesis.settings.load_profile("lab")

    def settings(*arguments: object, **options: object) -> Callable[[object], object]:
        return lambda test: test

    vars(settings).update(register_profile=settings, load_profile=settings)
    return SimpleNamespace(**vars(hypothesis) | {"settings": settings})


class PropertyRunner:
    """Runs a student's tests, which call the exercises through the module ``subject``.

    A test runs first with the reference in that module, and then with each mistake in turn.
    A mistake shows only in calls whose arguments change from one example to the next.
    So a pasted example catches nothing, even inside a property.
    """

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.barred = False  # While an exercise is marked, it may not call the subject.
        self.stopped = False  # Whether the last test ran into a limit on the reference.
        self.subject = ModuleType("subject")
        vars(self.subject).update({name: self._forwarder(name) for name in EXERCISES})
        self._examples: list[set[Call]] = []  # The calls that each example made.
        self._spared: set[Call] = set()  # These calls always get the right answer.
        self._varied: set[str] = set()  # These functions got enough different inputs.
        self._mistake: Mistake | None = None

    def run(self, test: Any, mistakes: list[str]) -> dict[str, Any]:
        """Return which of some mistakes one test catches, and any problem with the test."""
        self.stopped = False
        if not hasattr(test, "hypothesis"):
            return _problem("has no @given, and only properties over generated inputs count")
        if any(mark.name == "parametrize" for mark in getattr(test, "pytestmark", ())):
            return _problem("uses pytest's parametrize. Use @given(st.sampled_from(...))")
        replay = self._prepare(getattr(test, "__func__", test))
        self._spared, self._mistake = set(), None
        if failure := self._failure(test):
            return _problem(f"fails on correct code, so it is not used: {failure}")
        self.stopped = self.limits.steps_left < 0
        examples = [calls for calls in self._examples if calls] or [set()]
        self._spared |= set.intersection(*examples)
        counts = Counter(name for name, _ in set.union(*examples) - self._spared)
        self._varied = {name for name, count in counts.items() if count >= FEWEST_INPUTS}
        if not self._varied:
            return _problem(
                f"was stopped after {TEST_STEPS:,} steps. Use smaller inputs, or end its loop"
                if self.stopped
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
        problem = "was cut short. Use smaller inputs" if self.stopped else ""
        return {"caught": caught, "problem": problem}

    def _prepare(self, test: Any) -> Callable[[], None]:
        """Give a test the same examples whatever its name.

        Return a way to run the examples of its first run again, without the cost of drawing them.
        """
        from hypothesis import errors, seed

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
        return replay

    def _failure(self, test: Callable[[], object]) -> str:
        """Run a test, and say why it fails. The text is empty if it passes or is cut short."""
        self._examples = [set()]
        self.limits.steps_allowed = self.limits.steps_left = TEST_STEPS
        try:
            with suppress(OverLimit):
                test()
        except BaseException as error:
            example = " ".join(" ".join(getattr(error, "__notes__", [])).split())
            return f"{describe(error)} {example[:300]}".strip()
        return ""

    def _forwarder(self, name: str) -> Callable[..., Any]:
        """Return one function of the subject, which records its calls and may make the mistake."""

        def forward(*arguments: Any, **options: Any) -> Any:
            if self.barred:
                raise ImportError("subject is only for exercise 13, so this earns no marks")
            written = repr(as_json([*arguments, *options.items()]))
            self.limits.spend(len(written))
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
            name.startswith("test") or hasattr(test, "hypothesis")
        ):
            yield name, test


def _problem(words: str) -> dict[str, Any]:
    """Return the result of a test that catches nothing, with the reason."""
    return {"caught": [], "problem": words}
