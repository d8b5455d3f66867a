"""Make inputs: fixed noise for the vectors, and random ones for --fuzz, Hypothesis and the lab."""

import random
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from texref.oracle.model import RIGHT
from texref.oracle.operations import ENERGIES, MODES, POOLINGS, Inputs
from texref.oracle.published import low_pass
from texref.oracle.values import as_json

Choice = TypeVar("Choice")
Draw = Callable[[int, int], int]
"""Returns an integer between two bounds, inclusive. Smaller draws make simpler inputs."""

# Fast ports break beside the widths of vector registers and of cache blocks.
EDGES = [power + step for power in (8, 16, 32, 64, 128, 256, 512) for step in (-1, 0, 1)]


def noise(rows: int, cols: int, low: int = 0, high: int = 255, seed: int = 0) -> list[list[int]]:
    """Return random integers that never change. A smaller matrix is the corner of a larger."""
    lines = (random.Random(f"{seed} {row}") for row in range(rows))
    return [[low + int(line.random() * (high - low + 1)) for _ in range(cols)] for line in lines]


def sixteenths(matrix: list[list[int]]) -> list[list[float]]:
    """Divide a matrix by 16, which gives fractions that float32 holds exactly."""
    return [[value / 16 for value in row] for row in matrix]


class RandomInputs:
    """Draws valid inputs for any operation. ``large`` lets sizes go up to the ``EDGES``."""

    def __init__(self, draw: Draw, large: bool = True) -> None:
        self.draw, self.large = draw, large

    def inputs(self, operation: str) -> Inputs:
        """Draw the arguments of one operation."""
        match operation:
            case "gf_add":
                return {"a": self.draw(0, 255), "b": self.draw(0, 255)}
            case "gf_operator" | "gf_features" | "histogram":
                return {"image": self.image(1 if operation == "histogram" else 3)}
            case "normalized_cumulative":
                (counts,) = self.matrix(1, 256, 0, self.pick([1, 9, 1000, 10**5, 10**8]))
                counts[self.draw(0, 255)] += 1
                return {"counts": counts}
            case "dwt":
                return {"signal": self.reals(1, self.side(1))[0], **self.transform()}
            case "idwt":
                options = self.transform()
                halves = self.reals(2, self.side(len(low_pass()[options["wavelet"]]) // 2))
                return {"approximation": halves[0], "detail": halves[1], **options}
            case "wavedec2":
                level = self.draw(1, 4 if self.large else 2)
                return {"image": self.image(2**level), **self.transform(), "level": level}
            case "waverec2":
                forward = self.inputs("wavedec2")
                bands = rounded(as_json(RIGHT.wavedec2(**forward)))
                return {
                    "coefficients": bands,
                    "wavelet": forward["wavelet"],
                    "mode": forward["mode"],
                }
            case "select_coefficients":
                return {"band": self.reals(*self.sides(1)), "percent": self.draw(1, 100)}
            case "patch_energy":
                rows, cols = self.sides(1)
                place = {"row": self.draw(0, rows - 1), "col": self.draw(0, cols - 1)}
                return {"band": self.reals(rows, cols), **place, **self.patch()}
            case "pbe_features":
                level = self.draw(1, 3 if self.large else 2)
                options = {"wavelet": self.wavelet(), "level": level, "percent": self.draw(1, 100)}
                pooling = self.pick(POOLINGS)
                return {
                    "image": self.image(2**level),
                    **options,
                    **self.patch(),
                    "pooling": pooling,
                }
            case "euclidean_distance":
                a, b = self.vectors(2, self.side(1))
                return {"a": a, "b": b}
        samples, length = self.sides(1)
        query, *train = self.vectors(samples + 1, length)
        (labels,) = self.matrix(1, samples, 0, self.draw(1, 7))
        return {
            "train": train,
            "labels": labels,
            "query": query,
            "k": self.draw(1, min(samples, 12)),
        }

    def pick(self, choices: Sequence[Choice]) -> Choice:
        return choices[self.draw(0, len(choices) - 1)]

    def side(self, least: int) -> int:
        """Draw a length: a short one, or now and then one of the ``EDGES``."""
        if self.large and self.draw(0, 2) == 2:
            return max(least, self.pick(EDGES))
        return self.draw(least, least + (20 if self.large else 7))

    def sides(self, least: int) -> tuple[int, int]:
        """Draw two sides, of which only one is very long, so that the plain loops stay quick."""
        long, short = self.side(least), self.side(least)
        short = max(least, min(short, 4500 // long))
        return (long, short) if self.draw(0, 1) else (short, long)

    def matrix(self, rows: int, cols: int, low: int, high: int) -> list[list[int]]:
        """Draw each value of a small matrix, so that each can shrink, or else only a seed."""
        if rows * cols <= 16 and not self.draw(0, 1):
            return [[self.draw(low, high) for _ in range(cols)] for _ in range(rows)]
        return noise(rows, cols, low, high, self.draw(0, 2**16))

    def image(self, least: int) -> list[list[int]]:
        levels = self.pick([(0, 1), (0, 3), (0, 255), (0, 255), (0, 255), (250, 255)])
        return self.matrix(*self.sides(least), *levels)

    def reals(self, rows: int, cols: int) -> list[list[float]]:
        reach = self.pick([3, 100, 5000, 10**6])
        return sixteenths(self.matrix(rows, cols, -reach, reach))

    def vectors(self, count: int, length: int) -> list[list[Any]]:
        if self.draw(0, 1):
            return self.reals(count, length)
        return self.matrix(count, length, 0, self.pick([2, 255]))

    def wavelet(self) -> str:
        return self.pick(list(low_pass()) if self.draw(0, 1) else ["haar", "db2"])

    def transform(self) -> Inputs:
        return {"wavelet": self.wavelet(), "mode": self.pick(MODES)}

    def patch(self) -> Inputs:
        return {"patch": 2 * self.draw(0, 4) + 1, "energy": self.pick(ENERGIES)}


def rounded(value: Any) -> Any:
    """Round nested lists to sixteenths."""
    return [rounded(item) for item in value] if isinstance(value, list) else round(value * 16) / 16
