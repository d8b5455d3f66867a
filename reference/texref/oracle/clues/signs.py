"""A sign is something seen in one wrong result. It is a clue only if the others show it too."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from texref.oracle.comparison import Comparison

AGREEMENT = 0.9  # A wrong value can be right by chance, which hides a sign now and then.
MOST_NUMBERS = 3  # A sign that fits more block sizes than this fits by chance.
BLOCKS = [*(2**n for n in range(1, 17)), 3, 5, 6, 7, 10, 12, 24, 48, 96, 100, 1000]


class Sign(NamedTuple):
    """``number`` fills the gap in the words. One that is not ``telling`` merely fits."""

    words: str
    number: int | None = None
    telling: bool | np.bool_ = True


ABSTAIN = Sign("this result cannot show such signs", telling=False)


def shared_sign(
    wrong: Sequence[Comparison], signs: Callable[[Comparison], Iterable[Sign]]
) -> str | None:
    """Return the most specific sign that nearly all the results show. Those come first."""
    found = [each for each in (list(signs(one)) for one in wrong) if ABSTAIN not in each]
    shown = [list(dict.fromkeys(sign[:2] for sign in each)) for each in found]
    seen = Counter(sign for each in shown for sign in each)
    telling = dict.fromkeys(sign[:2] for each in found for sign in each if sign.telling)
    shared = [sign for sign in telling if seen[sign] >= AGREEMENT * len(found)]
    fitting = Counter(words for words, _ in shared)
    shared = [sign for sign in shared if fitting[sign[0]] <= MOST_NUMBERS]
    if not shared:
        return None
    firsts = Counter(next((sign for sign in each if sign in shared), None) for each in shown)
    words, _ = max(shared, key=firsts.__getitem__)
    counts = {n: seen[words, n] for other, n in shared if other == words}
    text = words.format(any_of([n or 0 for n in counts if counts[n] == max(counts.values())]))
    return text if max(counts.values()) == len(found) else f"in most wrong results, {text}"


def any_of(numbers: Sequence[int]) -> str:
    """List the numbers that fit equally well."""
    listed = " or ".join(f"{n:,}" for n in sorted(numbers))
    return listed if len(numbers) <= MOST_NUMBERS else "some number"
