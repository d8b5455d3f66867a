"""Make and save matplotlib figures in one style. Needs the ``plot`` extra."""

import io
from pathlib import Path

try:
    from matplotlib.figure import Figure
except ImportError as error:
    raise ImportError("figures need matplotlib: pip install matplotlib") from error

from texref.core.checks import InputError
from texref.data.files import PathLike, check_target, replacing
from texref.text import printable

# Okabe and Ito's colours, which colour-blind readers can tell apart. Lines differ in shape too.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^vDP*"
MAKER = "texref figure"
METADATA_KEYS = {".png": "Software", ".svg": "Creator", ".pdf": "Creator"}


class _NotebookFigure(Figure):
    """A figure that a notebook shows by itself, with no call to pyplot."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def new_figure(height: float, width: float = 10.0) -> Figure:
    """Return an empty figure as wide as a page."""
    return _NotebookFigure(figsize=(width, height), dpi=110, layout="constrained")


def literal(text: object) -> str:
    """Escape a user's text, so that matplotlib does not set it as mathematics."""
    return printable(text).replace("$", r"\$")


def as_figure_path(path: PathLike) -> Path:
    """Refuse a name whose ending is no format that we write."""
    if Path(path).suffix.lower() not in METADATA_KEYS:
        raise InputError(f"end the name {path} with .png, .svg or .pdf")
    return Path(path)


def save_figure(figure: Figure, path: PathLike, force: bool = False) -> None:
    """Write a figure as PNG, SVG or PDF, by the name's ending."""
    check_target(as_figure_path(path), "figure", force)
    suffix = Path(path).suffix.lower()
    with replacing(path) as file:
        figure.savefig(file, format=suffix[1:], metadata={METADATA_KEYS[suffix]: MAKER})
