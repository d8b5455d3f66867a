"""The published vectors, as cases and as files."""

from functools import cache
from pathlib import Path

from texref.data.files import PathLike, write_text
from texref.data.own_files import check_target
from texref.oracle.operations import OPERATIONS
from texref.oracle.published import FOLDER, published
from texref.oracle.suite.case import Case
from texref.oracle.suite.tolerances import UNITS


@cache
def vector_cases(operation: str) -> tuple[Case, ...]:
    """Return an operation's cases, in the order of its file."""
    return tuple(
        Case(
            operation,
            each["id"].partition("/")[2],
            each["input"],
            each.get("expected"),
            each["source"],
            each["clauses"][0] if each.get("invalid") else None,
            each["purpose"],
            published=each.get("tolerance", dict.fromkeys(UNITS, 0.0)),
        )
        for each in published(operation)["cases"]
    )


def export_vectors(folder: PathLike, force: bool = False) -> list[Path]:
    """Copy the vectors into a folder, and return their paths."""
    paths = [Path(folder) / f"{name}.json" for name in (*OPERATIONS, "filters")]
    for path in paths:
        check_target(path, "vectors", force)
    for path in paths:
        write_text(path, (FOLDER / path.name).read_text("utf-8"))
    return paths
