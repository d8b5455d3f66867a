"""Run an experiment part by part, keeping each finished part, and write its results."""

import hashlib
import json
import logging
import platform
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any

import texref
from texref.data.files import write_text
from texref.experiments.datasets import MissingDataError
from texref.experiments.design import Design, Part
from texref.experiments.measure import measure
from texref.experiments.outputs import check_outputs, write_outputs
from texref.experiments.plans import EXPERIMENTS, RunOptions, data_sets
from texref.experiments.tables import Record, Results
from texref.pipeline.training import TooFewRowsError

log = logging.getLogger(__name__)


def reproduce(
    experiment: str,
    out: Path,
    settings: RunOptions,
    force: bool,
    announce: Callable[[str], None],
) -> Results:
    """Write OUT/<experiment>.json and .md, with charts if matplotlib is there; return the JSON.

    The rows of an earlier run stay, after the new ones, unless they are measured again.
    """
    plan = EXPERIMENTS[experiment]
    check_outputs(out, experiment, force)
    parts = [part for data in data_sets(plan, settings) for part in plan.parts(data, settings)]
    if not parts:
        raise MissingDataError(f"{experiment} uses these sets: {', '.join(plan.sets)}")
    design_key = cache(_design_key)
    records: list[Record] = []
    for n, part in enumerate(parts, 1):
        design, key = part.design, design_key(part.design)
        saved = out / "parts" / f"{_part_key(part, key)}.json"
        kept = " (kept from an earlier run)" if saved.exists() else ""
        announce(f"{experiment} {n}/{len(parts)}: {design.name}: {part.title}{kept}")
        try:
            if not kept:
                write_text(saved, json.dumps(measure(part, settings.engine)))
        except TooFewRowsError as error:
            if not records and n == len(parts):
                raise
            log.warning(f"{part.title} is left out: {error}")
            continue
        about = {"set": design.name, "about": design.about, "home": design.home, "design": key}
        records.append({**about, "title": part.title, **json.loads(saved.read_bytes())})
    results = {
        "texref": "results",
        "experiment": experiment,
        "quick": settings.quick,
        "seeds": settings.seeds(),
        "interpolation": settings.interpolation,
        "versions": _versions(),
        "records": records,
    }
    results = write_outputs(results, out, force)
    try:
        from texref.experiments.charts import write_charts
    except ImportError as error:
        log.warning(f"there are no charts: {error}")
    else:
        write_charts(results, out, force)
    return results


def _design_key(design: Design) -> str:
    """Name a design by its files' contents and its splits. A table's rows must agree in these."""
    groups = [(group.label, group.file_name, _origin(group.make)) for group in design.groups]
    return _digest((design.trials, design.home, groups))


def _part_key(part: Part, design_key: str) -> str:
    """Name a part by all that decides its result: its design, its method and our code."""
    return _digest((design_key, part.recipe, part.ks, part.scaled, _code_digest()))


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:24]


def _origin(value: Any) -> Any:
    """Describe how a group of images is made: a function, and its arguments and files."""
    if isinstance(value, partial):
        return value.func.__name__, [_origin(argument) for argument in value.args]
    if isinstance(value, Path):
        return hashlib.sha256(value.read_bytes()).digest()
    return value


@cache
def _code_digest() -> bytes:
    """Hash the source, so that a student's edit to a loop is never answered from an old part."""
    package, digest = Path(texref.__file__).parent, hashlib.sha256(repr(_versions()).encode())
    for path in sorted(package.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.digest()


def _versions() -> dict[str, str]:
    versions = {"texref": texref.__version__, "python": platform.python_version()}
    for name in ("numpy", "pillow", "numba"):
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions
