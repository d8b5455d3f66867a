"""The table of methods. The commands, the database and the experiments all read it."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from texref.baselines.ablations import histogram_features, pswt_features
from texref.baselines.cooccurrence import gabor_glcm_features, wavelet_glcm_features
from texref.baselines.f16b import f16b_features
from texref.baselines.gabor import gabor_features
from texref.baselines.lbp import MAPPINGS, as_points, as_radius, lbp_features
from texref.baselines.letrist import letrist_features
from texref.baselines.logpolar import SPACINGS, logpolar_features
from texref.baselines.packets import as_tree_level
from texref.baselines.regression import regression_features, regression_rule
from texref.baselines.tswt import tswt_features, tswt_rule
from texref.core.arrays import Floats
from texref.core.checks import InputError, as_choice, as_integer, as_level, as_patch, as_percent
from texref.core.filters import as_wavelet
from texref.core.histogram import gf_features
from texref.core.patch_energy import ENERGIES, POOLINGS, pbe_features

LARGEST_TILE = 8192

Rule = Callable[[list[Floats]], Callable[[Floats], int]]
"""A rule takes the training rows of each class, and returns a function from a query to a class."""


@dataclass(frozen=True)
class Method:
    """One way to describe an image. Its parameters are those of its feature function."""

    features: Callable[..., Floats]
    summary: str
    pace: float
    """Roughly the microseconds that the plain loops take for a pixel."""
    needs_tile: Callable[[Mapping[str, Any]], bool] = lambda parameters: False
    """Whether the vector's length depends on the image's size."""
    scaled: bool = False
    """Whether features are divided by their deviations over the training set."""
    rule: Rule | None = None
    """The rule that decides a class, if it is not KNN."""
    fewest_rows: int = 1
    """How many different training rows of each class that rule needs."""
    in_format_1: Mapping[str, Any] = field(default_factory=dict)
    """The values of parameters that a database of format 1 used but does not record."""
    limits: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    """Checks to use instead of those in ``PARAMETERS``."""

    @property
    def defaults(self) -> dict[str, Any]:
        """The parameters and their default values."""
        _, *parameters = inspect.signature(self.features).parameters.values()
        return {parameter.name: parameter.default for parameter in parameters}


_TREE = {"level": as_tree_level}

METHODS = {
    "gf": Method(gf_features, "paper 1: cumulative histogram of 3x3 XOR sums", 1),
    "pbe": Method(
        pbe_features,
        "paper 2: patch energies of strong wavelet coefficients",
        3,
        needs_tile=lambda parameters: parameters["pooling"] != "mean",
    ),
    "histogram": Method(histogram_features, "gf without the XOR", 0.15),
    "pswt": Method(pswt_features, "pbe without selection or patches: band energies", 1),
    "lbp": Method(lbp_features, "rotation-invariant local binary patterns", 9),
    "logpolar": Method(
        logpolar_features,
        "packet energies of the log-polar image",
        45,
        in_format_1={"spacing": "geometric"},
        limits=_TREE,
    ),
    "letrist": Method(letrist_features, "histograms of Gaussian derivatives; most accurate", 70),
    "gabor": Method(gabor_features, "responses to 24 Gabor filters", 0.4, scaled=True),
    "gabor-glcm": Method(gabor_glcm_features, "gabor with co-occurrence", 2.5, scaled=True),
    "wavelet-glcm": Method(wavelet_glcm_features, "pswt with co-occurrence", 6, scaled=True),
    "tswt": Method(
        tswt_features,
        "tree-structured wavelet transform",
        8,
        rule=tswt_rule,
        fewest_rows=2,
        limits=_TREE,
    ),
    "f16b": Method(f16b_features, "log energies of an undecimated filter bank", 45),
    "regression": Method(
        regression_features,
        "lines fitted to pairs of packet energies",
        8,
        rule=regression_rule,
        fewest_rows=3,
        limits=_TREE,
    ),
}


class Parameter(NamedTuple):
    """What a parameter means, and the check that returns its value."""

    help: str
    check: Callable[[Any], Any]


def _choice(name: str, meaning: str, choices: Collection[str]) -> Parameter:
    check = partial(as_choice, name=name, choices=choices)
    return Parameter(f"{meaning}: {', '.join(choices)}", check)


PARAMETERS = {
    "wavelet": Parameter("haar, or db1 to db10", as_wavelet),
    "level": Parameter("levels of decomposition", as_level),
    "percent": Parameter("share of each band's coefficients to select", as_percent),
    "patch": Parameter("side of a patch, an odd number", as_patch),
    "pooling": _choice("pooling", "how a band's energies become features", POOLINGS),
    "energy": _choice("energy", "a patch's energy", ENERGIES),
    "points": Parameter("points on the circle", as_points),
    "radius": Parameter("radius of the circle", as_radius),
    "mapping": _choice("mapping", "how codes share bins", MAPPINGS),
    "spacing": _choice("spacing", "of the log-polar radii", SPACINGS),
}


@dataclass(frozen=True)
class Recipe:
    """Everything that decides an image's features. Missing parameters take their defaults.

    >>> print(Recipe("pswt", {"level": 2}, tile=64))
    pswt, wavelet haar, level 2, tiles of 64
    """

    method: str
    parameters: dict[str, Any] = field(default_factory=dict)
    tile: int | None = None
    rescaled: bool = False

    def __post_init__(self) -> None:
        method = METHODS[as_choice(self.method, "method", METHODS)]
        values = method.defaults
        for name, value in self.parameters.items():
            if name not in values:
                has = f"It has {', '.join(values)}" if values else "It has none"
                raise InputError(f"method {self.method} has no parameter {name!r}. {has}")
            values[name] = method.limits.get(name, PARAMETERS[name].check)(value)
        object.__setattr__(self, "parameters", values)
        if self.tile is not None:
            object.__setattr__(self, "tile", as_integer(self.tile, "tile", 1, LARGEST_TILE))
        if not isinstance(self.rescaled, bool):
            raise TypeError(f"rescaled must be True or False, not {self.rescaled!r}")

    def __str__(self) -> str:
        words = [self.method, *(f"{name} {value}" for name, value in self.parameters.items())]
        if self.tile:
            words.append(f"tiles of {self.tile}")
        if self.rescaled:
            words.append("rescaled copies")
        return ", ".join(words)
