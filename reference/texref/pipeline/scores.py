"""Step 5: accuracy, per-class rates and the confusion matrix."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple


class ClassScore(NamedTuple):
    """How one class fared. ``precision`` is None if no image was given its label."""

    images: int
    correct: int
    accuracy: float
    precision: float | None


@dataclass(frozen=True)
class Scores:
    """The true and the predicted class of each test image.

    >>> scores = Scores(["wool", "wool", "sand"], ["wool", "sand", "sand"])
    >>> scores.classes, scores.confusion, scores.per_class["sand"].precision
    (['wool', 'sand'], [[1, 1], [0, 1]], 0.5)
    """

    truth: list[str]
    predicted: list[str]

    @property
    def correct(self) -> int:
        """The number of right answers."""
        return sum(a == b for a, b in zip(self.truth, self.predicted, strict=True))

    @property
    def accuracy(self) -> float:
        """The share of right answers, from 0 to 1."""
        return self.correct / len(self.truth)

    @property
    def mean_over_classes(self) -> float:
        """The mean of the true classes' own accuracies, in which a small class counts fully."""
        return fmean(score.accuracy for score in self.per_class.values())

    @property
    def largest_class_share(self) -> float:
        """The accuracy that always naming the largest true class would get."""
        return max(Counter(self.truth).values()) / len(self.truth)

    @property
    def is_balanced(self) -> bool:
        """Whether every true class has as many images as the others."""
        return len(set(Counter(self.truth).values())) == 1

    @property
    def classes(self) -> list[str]:
        """The true classes, then those that were only predicted."""
        return list(dict.fromkeys(self.truth + self.predicted))

    @property
    def pairs(self) -> Counter[tuple[str, str]]:
        """How often each (true, predicted) pair occurs."""
        return Counter(zip(self.truth, self.predicted, strict=True))

    @property
    def confusion(self) -> list[list[int]]:
        """The counts by true class (rows) and predicted class (columns), in ``classes`` order."""
        pairs, classes = self.pairs, self.classes
        return [[pairs[true, said] for said in classes] for true in classes]

    @property
    def per_class(self) -> dict[str, ClassScore]:
        """The scores of each true class."""
        pairs, said = self.pairs, Counter(self.predicted)
        scores = {}
        for name, images in Counter(self.truth).items():
            right = pairs[name, name]
            precision = right / said[name] if said[name] else None
            scores[name] = ClassScore(images, right, right / images, precision)
        return scores
