"""One figure for each method, and one for the nearest neighbours. Needs the ``plot`` extra.

Each function returns a matplotlib figure, which a notebook shows by itself.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from texref.core.arrays import Bytes, Floats
from texref.core.checks import as_image
from texref.core.histogram import gf_features, histogram
from texref.core.knn import euclidean_distance
from texref.core.neighbourhood import gf_operator
from texref.core.patch_energy import energies_at, patch_options, pool
from texref.core.selection import strongest, strongest_first
from texref.data.database import Database
from texref.data.geometry import centre_crop, rescale, turn
from texref.data.images import Reading
from texref.explain.neighbours import Neighbour
from texref.explain.steps import named_bands
from texref.figures import COLOURS, literal, new_figure
from texref.methods import Recipe

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLANE = 48  # Pixels of a bit plane that are shown: few enough to see each one.
LINES = ("-", "--", "-.", ":")


def gf_figure(image: ArrayLike) -> "Figure":
    """Show the image and its XOR sums, their bit planes and histograms, and the features."""
    image = as_image(image, 12)  # So that a turned copy still has neighbourhoods.
    operated = gf_operator(image)
    figure = new_figure(9.0)
    pictures, planes, curves = _rows(figure, 2.9, 2.8, 3.0)
    *photos, counts = pictures.subplots(1, 3, width_ratios=[1, 1, 1.6])
    for n, (row, (title, pixels)) in enumerate(
        zip(planes.subplots(2, 8), [("image", image), ("XOR sums", operated)], strict=True)
    ):
        _show(photos[n], pixels, title)
        counts.stairs(
            histogram(pixels), label=title, fill=not n, color=COLOURS[n], alpha=0.5 + n / 2
        )
        middle = centre_crop(pixels, *(min(side, PLANE) for side in operated.shape))
        for panel, bit in zip(row, range(7, -1, -1), strict=True):
            _show(panel, 255 * (middle >> bit & 1), "" if n else f"bit {bit}", size=9)
        row[0].set_ylabel(title)
    counts.set(xlim=(0, 256), xlabel="grey level", ylabel="pixels")
    counts.set_title("histograms", fontsize=10)
    counts.legend(frameon=False)
    planes.suptitle(
        "bit planes of the middle: the XOR spreads the noise within each plane", fontsize=10
    )
    _invariance(curves, image)
    figure.suptitle("Paper 1: XOR each neighbourhood, then accumulate the histogram")
    return figure


def pbe_figure(image: ArrayLike, **parameters: Any) -> "Figure":
    """Show the image, its bands, the selected coefficients, and each band's energies."""
    given = Recipe("pbe", parameters).parameters
    bands = named_bands(image, given["wavelet"], given["level"])
    shades, masks, profiles = {}, {}, {}
    for name, band in bands.items():
        positions = strongest_first(band, strongest(band, given["percent"]))
        shades[name] = np.abs(band) / max(float(np.quantile(np.abs(band), 0.99)), 1e-6)
        masks[name] = np.zeros(band.shape)
        masks[name].flat[positions] = 1
        energies = energies_at(band, positions, *patch_options(given["patch"], given["energy"]))
        profiles[name] = pool(energies, given["pooling"])
    figure = new_figure(6.4)
    pictures, curves = _rows(figure, 3.6, 2.8)
    first, second, third = pictures.subplots(1, 3)
    _show(first, np.asarray(image), "image")
    _mosaic(second, shades, "bands: magnitude, each to its own scale")
    _mosaic(third, masks, f"selected, in white: {given['percent']}% of each band")
    for panel, kind in zip(curves.subplots(1, 4), "AHVD", strict=True):
        _profiles(panel, {name: each for name, each in profiles.items() if name[1] == kind})
    curves.axes[0].set_ylabel(f"patch energy ({given['energy']})")
    curves.supxlabel(f"place among the band's {given['pooling']} features (%)", fontsize=10)
    total, patch = sum(map(len, profiles.values())), given["patch"]
    figure.suptitle(
        f"Paper 2: {given['wavelet']} bands, {patch}×{patch} patches, {total:,} features"
    )
    return figure


def neighbours_figure(
    database: Database, image: ArrayLike, nearest: Sequence[Neighbour], reading: Reading = None
) -> "Figure":
    """Show an image beside the result of ``nearest_images``, read from the training files."""
    columns = min(len(nearest) + 1, 6)
    rows = len(nearest) // columns + 1
    figure = new_figure(0.5 + rows * (10 / max(columns, 4) + 0.6))
    first, *panels = figure.subplots(rows, columns, squeeze=False).ravel()
    _show(first, as_image(image), "the image\n")
    for panel in panels[len(nearest) :]:
        panel.remove()
    for panel, each in zip(panels, nearest, strict=False):
        pixels = database.training_image(each.number, reading)
        title = f"{literal(each.label[:22])}\ndistance {each.distance:.4g}"
        _show(panel, np.full((2, 2), 255) if pixels is None else pixels, title)
        if pixels is None:
            panel.text(0.5, 0.5, "cannot be read\nas it was trained", ha="center", va="center")
        panel.set_xlabel(literal(Path(each.source).name[-26:]), fontsize=7)
    figure.suptitle(f"The nearest training images by {database.recipe.method}")
    return figure


def _rows(figure: "Figure", *heights: float) -> Any:
    return figure.subfigures(len(heights), 1, height_ratios=heights)


def _show(panel: Any, pixels: Any, title: str, size: int = 10, white: float = 255) -> None:
    panel.imshow(pixels, "gray", vmin=0, vmax=white)
    panel.set(xticks=[], yticks=[])
    panel.set_title(title, fontsize=size, pad=4)


def _invariance(row: Any, image: Bytes) -> None:
    """Draw the features of four views of one square, and how far each is from the upright."""
    whole, change = row.subplots(1, 2)
    upright = turn(image, 0)
    views = {
        "upright": upright,
        "turned 90°": turn(image, 90),
        "turned 45°": turn(image, 45),
        "scaled ×2": rescale(upright, 2),
    }
    features = {name: gf_features(view) for name, view in views.items()}
    for n, (name, values) in enumerate(features.items()):
        style = {"color": COLOURS[n], "linestyle": LINES[n], "linewidth": 1.5 if n else 3}
        whole.plot(values, label=name, **style)
        distance = euclidean_distance(values, features["upright"])
        if n:
            change.plot(values - features["upright"], label=f"{name}: {distance:.2g}", **style)
    whole.set(xlabel="grey level k", ylabel="NC[k]", xlim=(0, 255))
    change.set(xlabel="grey level k", ylabel="change in NC[k]", xlim=(0, 255))
    whole.set_title("the features: normalised cumulative histogram", fontsize=10)
    change.set_title("only a quarter turn leaves them unchanged", fontsize=10)
    whole.legend(frameon=False)
    change.legend(title="distance from upright", fontsize=9, title_fontsize=9, framealpha=0.7)


def _mosaic(panel: Any, bands: dict[str, Floats], title: str) -> None:
    """Put cV to the right of the coarser bands, cH below them, and cD in the corner."""
    (name, mosaic), *details = bands.items()
    corners = {name: (0, 0)}
    for start in range(0, len(details), 3):
        (h, horizontal), (v, vertical), (d, diagonal) = details[start : start + 3]
        rows, cols = mosaic.shape
        corners |= {h: (rows, 0), v: (0, cols), d: (rows, cols)}
        mosaic = np.pad(mosaic, [(0, side) for side in diagonal.shape])
        for key, band in ((h, horizontal), (v, vertical), (d, diagonal)):
            top, left = corners[key]
            mosaic[top : top + band.shape[0], left : left + band.shape[1]] = band
    _show(panel, mosaic, title, white=1)
    for key, (top, left) in corners.items():
        rows, cols = bands[key].shape
        xs, ys = np.array([0, cols, cols, 0, 0]) + left, np.array([0, 0, rows, rows, 0]) + top
        panel.plot(xs - 0.5, ys - 0.5, color=COLOURS[4], linewidth=1)
        if 10 * cols >= mosaic.shape[1]:
            box = {"facecolor": COLOURS[4], "edgecolor": "none", "pad": 1}
            panel.text(left, top, key, fontsize=7, va="top", bbox=box)


def _profiles(panel: Any, profiles: dict[str, Floats]) -> None:
    """Draw each band's pooled energies as a curve."""
    for name, energies in profiles.items():
        n = int(name[2:]) - 1
        panel.plot(
            100 * (np.arange(len(energies)) + 0.5) / len(energies),
            energies,
            "o" if len(energies) == 1 else LINES[n % len(LINES)],
            color=COLOURS[n % len(COLOURS)],
            label=name,
        )
    panel.set(xlim=(0, 100), ylim=(0, 1.1 * max(each.max() for each in profiles.values()) + 1e-6))
    panel.legend(frameon=False, fontsize=9)
