"""What an experiment trains on and tests on, before any pixel is read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import NamedTuple, TypeVar

from texref.core.arrays import Bytes
from texref.methods import METHODS, Method, Recipe

PAPER, APART = "paper", "apart"
"""The two protocols: the paper's own, and one where training and test share no pixels."""

ImageId = tuple[int, int]
"""The number of a group, and of an image in it."""
Item = TypeVar("Item")


class ImageGroup(NamedTuple):
    """Images of one class that are made together, such as the tiles of one turned scan."""

    label: str
    make: Callable[[], list[Bytes]]
    pixels: int  # Of one image, roughly.
    file_name: str = ""


class Trial(NamedTuple):
    """One training set, and a test set for each condition. Trials of one repeat are summed."""

    protocol: str
    repeat: int
    train: list[ImageId]
    tests: dict[str, list[ImageId]]


@dataclass(eq=False)
class Design:
    """The images and trials of one experiment on one data set.

    ``about`` says in words all that the results depend on, apart from the files' contents.
    ``sides`` are the images' shorter sides, and ``home`` is the condition that is trained on.
    With ``names_errors``, the results name each file that was classified wrongly.
    """

    name: str
    about: str
    sides: list[int] = field(default_factory=list)
    home: str | None = None
    names_errors: bool = False
    groups: list[ImageGroup] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)

    def add(self, group: ImageGroup, images: int) -> list[ImageId]:
        """Add a group of so many images, and return their ids."""
        self.groups.append(group)
        return [(len(self.groups) - 1, n) for n in range(images)]

    def labels(self, images: list[ImageId]) -> list[str]:
        """Return the class of each image."""
        return [self.groups[group].label for group, _ in images]

    def train_at_home(self, images: dict[str, list[ImageId]]) -> None:
        """Add paper 1's protocol: train on one condition, and test on all, that one included."""
        assert self.home is not None
        self.trials.append(Trial(PAPER, 0, images[self.home], images))

    def train_across(
        self, first: dict[str, list[ImageId]], second: dict[str, list[ImageId]]
    ) -> None:
        """Train on one part at home and test on the other in every condition; then swap."""
        assert self.home is not None
        self.trials.append(Trial(APART, 0, first[self.home], second))
        self.trials.append(Trial(APART, 0, second[self.home], first))

    def train_on_halves(self, images: dict[str, list[ImageId]]) -> None:
        """Use ``train_across`` on the first and second half of each class's images."""
        first: dict[str, list[ImageId]] = {condition: [] for condition in images}
        second: dict[str, list[ImageId]] = {condition: [] for condition in images}
        for condition, members in images.items():
            classes: dict[str, list[ImageId]] = {}
            for image, label in zip(members, self.labels(members), strict=True):
                classes.setdefault(label, []).append(image)
            for alike in classes.values():
                first[condition] += alike[: len(alike) // 2]
                second[condition] += alike[len(alike) // 2 :]
        if all(first.values()):
            self.train_across(first, second)


class Part(NamedTuple):
    """One method on one design: the unit that is measured, saved and resumed.

    ``scaled``, if given, swaps the method's own decision for KNN on scaled or unscaled features.
    """

    design: Design
    title: str
    recipe: Recipe
    ks: Sequence[int] = (1,)
    scaled: bool | None = None

    @property
    def method(self) -> Method:
        """The recipe's method, with the decision that ``scaled`` asks for."""
        own = METHODS[self.recipe.method]
        if self.scaled is None:
            return own
        return replace(own, rule=None, fewest_rows=1, scaled=self.scaled)


def shuffled(items: Sequence[Item], seed: str) -> list[Item]:
    """Shuffle with ``random()`` alone, which Python promises never to change."""
    random = Random(seed)
    return sorted(items, key=lambda _: random.random())
