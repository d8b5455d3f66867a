"""Run an experiment part by part, and write its results without losing earlier rows or edits."""

import hashlib
import json
import logging
import platform
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import metadata
from itertools import chain, count
from pathlib import Path
from typing import Any

import texref
from texref.core.checks import InputError
from texref.data.files import check_target, write_text
from texref.experiments.datasets import MissingDataError
from texref.experiments.design import Design, Part
from texref.experiments.measure import measure
from texref.experiments.plans import EXPERIMENTS, RunOptions, data_sets
from texref.experiments.tables import Record, Results, as_markdown
from texref.pipeline.training import TooFewRowsError

RUN_KEYS = ("quick", "seeds", "interpolation", "versions")  # What a kept row remembers of its run.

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
    _check_outputs(out, experiment, force)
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
    results = _write_outputs(results, out, force)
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


def _check_outputs(out: Path, experiment: str, force: bool) -> None:
    """Refuse names that other files have taken, before any work is done."""
    check_target(out / f"{experiment}.json", "results.json", force)
    check_target(out / f"{experiment}.md", "results.md", force)
    _earlier_rows(out / f"{experiment}.json", force)


def _write_outputs(results: Results, out: Path, force: bool) -> Results:
    """Add the earlier rows that were not measured again. Write and return the whole."""
    name, records = results["experiment"], list(results["records"])
    measured = {(record["set"], record["title"]) for record in records}
    for record in _earlier_rows(out / f"{name}.json", force):
        if (record["set"], record["title"]) not in measured:
            if record["run"] == {key: results[key] for key in RUN_KEYS}:
                del record["run"]
            records.append(record)
    results = {**results, "records": records}
    page = _signed(name, as_markdown(results))
    write_text(out / f"{name}.json", json.dumps(results).replace('{"set"', '\n{"set"') + "\n")
    paths = chain([out / f"{name}.md"], (out / f"{name}-{n}.md" for n in count(2)))
    path = next(path for path in paths if force or not _is_edited(path, name))
    write_text(path, page)
    if path.stem != name:
        log.warning(f"{out / name}.md may hold your edits, so it stays. The new page is {path}")
    return results


def _earlier_rows(path: Path, force: bool) -> list[Record]:
    """Return a file's records, each with the settings of the run that measured it."""
    if not path.exists() or path.stat().st_size == 0:
        return []
    try:
        results = json.loads(path.read_bytes())
        as_markdown(results)  # Whatever can be laid out has all the fields that we need.
        run = {key: results[key] for key in RUN_KEYS}
        return [{**record, "run": record.get("run", run)} for record in results["records"]]
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
        if force:
            return []
        raise InputError(
            f"{path} is damaged, so its rows cannot be kept. "
            "Choose another folder, or replace it with --force (force=True in Python)"
        ) from None


def _signed(name: str, body: str) -> str:
    """Put the digest of a page in a comment above it, so that an edit can be noticed."""
    digest = hashlib.sha256(body.encode()).hexdigest()[:16]
    return f"<!-- texref reproduce {name} {digest} -->\n{body}"


def _is_edited(path: Path, name: str) -> bool:
    """Tell whether a page was edited since we wrote it. Other line endings are no edit."""
    page = path.read_text("utf-8-sig", errors="replace") if path.exists() else ""
    return page not in ("", _signed(name, page.partition("\n")[2]))
