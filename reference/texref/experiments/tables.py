"""Turn an experiment's results into tables."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from texref.experiments import paper
from texref.experiments.design import APART, PAPER
from texref.text import markdown_table, markdown_text, printable, table

Record = dict[str, Any]
Results = dict[str, Any]
PROTOCOLS = {PAPER: "paper's protocol", APART: "no shared pixels"}
BOTH = "Paper's protocol / no shared pixels."
MOST_CONDITIONS = 12
MOST_ERRORS = 20


class Table(NamedTuple):
    """The text of one table, for a terminal or for Markdown."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


def by_condition(record: Record, protocol: str, k: str = "1") -> dict[str, float]:
    """Return the accuracy of the first repeat in each condition, in percent."""
    return {name: 100 * hits / n for name, (hits, n) in record["scores"][protocol][k][0].items()}


def accuracies(
    record: Record, protocol: str, k: str = "1", without: str | None = None
) -> list[float]:
    """Return each repeat's mean over the conditions, in percent."""
    return [
        statistics.fmean(100 * hits / n for name, (hits, n) in repeat.items() if name != without)
        for repeat in record["scores"].get(protocol, {}).get(k, [])
    ]


def by_set(records: list[Record]) -> dict[str, list[Record]]:
    """Group records by their data set. Rows from other files or splits stand apart."""
    groups: dict[tuple[str, str | None], list[Record]] = {}
    for record in records:
        groups.setdefault((record["set"], record.get("design")), []).append(record)
    named, earlier = {}, Counter[str]()
    for (name, _), group in groups.items():
        named[f"{name}, earlier run {earlier[name]}" if earlier[name] else name] = group
        earlier[name] += 1
    return named


def tables(results: Results) -> Iterator[Table]:
    """Yield an experiment's tables."""
    experiment = results["experiment"]
    records = [{**each, "quick": each.get("run", results)["quick"]} for each in results["records"]]
    if experiment in paper.MEANS:
        for name, group in by_set(records).items():
            yield _invariance(experiment, name, group)
        yield from _conditions(records)
    elif experiment == "interpolation":
        yield _interpolation(records)
    elif experiment == "grid":
        for name, group in by_set([each for each in records if each["title"] != "pbe"]).items():
            yield _grid(name, group)
        yield from (_classes(each) for each in records if each["title"] == "pbe")
    else:
        yield _methods(records, costs=experiment == "comparison")


def as_text(results: Results) -> str:
    """Lay out the tables for a terminal."""
    return "\n\n".join(
        f"{printable(t.caption)}\n{table(t.header, t.rows)}" for t in tables(results)
    )


def as_markdown(results: Results) -> str:
    """Return a page of the tables, with how they were made."""
    kept: dict[str, list[str]] = {}
    for record in results["records"]:
        if "run" in record:
            kept.setdefault(_run(record["run"]), []).append(f"{record['title']} on {record['set']}")
    notes = [f"Kept from another run: {'; '.join(rows)}. {run}" for run, rows in kept.items()]
    sets = by_set(results["records"]).items()
    errors = _markdown(_errors(name, r) for name, group in sets for r in group if r.get("wrong"))
    return (
        f"# {results['experiment']}\n\n"
        "Accuracy in percent; ± is the standard deviation over random splits.\n"
        f"{_run(results)}\n\n{markdown_tables(results)}\n"
        + (f"\n{errors}\n" if errors else "")
        + "".join(f"\n{markdown_text(note)}\n" for note in notes)
    )


def _run(run: Results) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in run["versions"].items())
    seeds = ", ".join(map(str, run["seeds"]))
    quick = "A quick run, on few classes. " if run["quick"] else ""
    return f"{quick}Seeds {seeds}; {versions}."


def markdown_tables(results: Results) -> str:
    """Return the tables alone."""
    return _markdown(tables(results))


def _markdown(some: Iterable[Table]) -> str:
    return "\n\n".join(
        f"{markdown_text(t.caption)}\n\n{markdown_table(t.header, t.rows)}" for t in some
    )


def _figure(values: Sequence[float | None]) -> str:
    """Write one value, or the mean and deviation of several."""
    known = [value for value in values if value is not None]
    if len(known) > 1:
        return f"{statistics.fmean(known):.1f} ± {statistics.stdev(known):.1f}"
    return f"{known[0]:.1f}" if known else ""


def _without_empty_columns(caption: str, header: list[str], rows: list[list[str]]) -> Table:
    kept = [n for n in range(len(header)) if any(row[n] for row in rows)]
    return Table(caption, [header[n] for n in kept], [[row[n] for n in kept] for row in rows])


def _invariance(experiment: str, name: str, records: list[Record]) -> Table:
    """Tabulate each method's mean over the angles or scales, beside paper 1's own figure."""
    # A quick run has few classes, so the paper's figures would not be comparable.
    theirs, home = None if records[0]["quick"] else paper.counterpart(name), records[0]["home"]
    header = ["method", "printed", PROTOCOLS[PAPER], f"without {home}", PROTOCOLS[APART]]
    header += [f"K = {k} (printed)" if theirs == "Brodatz" else f"K = {k}" for k in "35"]
    rows = []
    for record in records:
        printed = paper.MEANS[experiment].get(theirs or "", {}).get(record["title"])
        row = [record["title"], _figure([printed]), _figure(accuracies(record, PAPER))]
        row += [
            _figure(accuracies(record, PAPER, without=home)),
            _figure(accuracies(record, APART)),
        ]
        for k, by_method in paper.BRODATZ_ROTATION_BY_K.items():
            ours = _figure(accuracies(record, PAPER if home else APART, k))
            beside = ours and theirs == "Brodatz" and record["title"] in by_method
            row.append(f"{ours} ({by_method[record['title']]:.1f})" if beside else ours)
        rows.append(row)
    caption = f"{name}: {records[0]['about']}" + (f", trained at {home}." if home else ".")
    if any(row[1] for row in rows):
        caption += f" Printed: the paper's figure on its own {theirs} set."
    return _without_empty_columns(caption, header, rows)


def _conditions(records: list[Record]) -> Iterator[Table]:
    """Tabulate the first data set by angle or scale. The charts and the JSON have the rest."""
    name, group = next(iter(by_set(records).items()))
    protocol = next(iter(group[0]["scores"]))
    columns = {record["title"]: by_condition(record, protocol) for record in group}
    conditions = list(columns[group[0]["title"]])
    if (
        name == "brodatz"
        and not group[0]["quick"]
        and conditions[0] in paper.BRODATZ_GF_BY_CONDITION
    ):
        columns = {"gf, printed": paper.BRODATZ_GF_BY_CONDITION, **columns}
    if len(conditions) <= MOST_CONDITIONS:
        rows = [
            [title, *(_figure([of.get(c)]) for c in conditions)] for title, of in columns.items()
        ]
        yield Table(f"{name}, {PROTOCOLS[protocol]}, in each view.", ["method", *conditions], rows)


def _interpolation(records: list[Record]) -> Table:
    groups = by_set(records)
    titles = {record["title"]: "" for record in records}
    rows = [
        [name, *(titles | {record["title"]: _both(record) for record in group}).values()]
        for name, group in groups.items()
    ]
    return Table(BOTH, ["images", *titles], rows)


def _both(record: Record) -> str:
    """Write a record's accuracy under each of the two protocols."""
    return " / ".join(_figure(accuracies(record, protocol)) for protocol in PROTOCOLS)


def _grid(name: str, records: list[Record]) -> Table:
    patches = {f"patch {record['parameters']['patch']}": "" for record in records}
    rows: dict[str, dict[str, str]] = {}
    for record in records:
        setting, patch = record["title"].rsplit(", ", 1)
        rows.setdefault(setting, dict(patches))[patch] = _both(record)
    caption = f"{name}: {records[0]['about']}, one split. {BOTH}"
    return Table(caption, ["setting", *patches], [[key, *of.values()] for key, of in rows.items()])


def _classes(record: Record) -> Table:
    """Tabulate the accuracy of each class, four classes to a row."""
    cells: dict[str, list[str]] = {}
    for protocol in PROTOCOLS:
        right, total = Counter[str](), Counter[str]()
        for truth, said, count in record["confusions"][protocol]:
            right[truth] += count * (truth == said)
            total[truth] += count
        for name, count in total.items():
            cells.setdefault(name, []).append(f"{100 * right[name] / count:.1f}")
    flat = [cell for name, figures in cells.items() for cell in (name, " / ".join(figures))]
    rows = [(flat[start : start + 8] + [""] * 8)[:8] for start in range(0, len(flat), 8)]
    caption = f"{record['set']}: each class at level 3, 30%, patch 5, over all splits. {BOTH}"
    return Table(caption, ["class", "accuracy"] * 4, rows)


def _methods(records: list[Record], costs: bool) -> Table:
    """Tabulate each method's accuracy on each data set, and with ``costs`` its size and time."""
    groups = by_set(records)
    columns: dict[str, dict[str, str]] = defaultdict(dict)
    for name, group in groups.items():
        for record in group:
            title, protocols = record["title"], [p for p in PROTOCOLS if p in record["scores"]]
            for protocol in protocols:
                heading = f"{name}: {PROTOCOLS[protocol]}" if len(protocols) > 1 else name
                columns[heading][title] = _figure(accuracies(record, protocol))
            if means := record.get("mean_over_classes"):
                columns[f"{name}: mean over classes"][title] = _figure([100 * m for m in means])
        if shares := group[0].get("largest_class_share"):
            columns[name]["always the largest class"] = _figure([100 * s for s in shares])
    for record in records if costs else ():
        columns["features"].setdefault(record["title"], f"{record['length']:,}")
        times = columns[f"ms a tile ({records[0]['engine']})"]
        times.setdefault(record["title"], f"{record['milliseconds']:.2f}")
    titles = dict.fromkeys(title for column in columns.values() for title in column)
    rows = [[title, *(column.get(title, "") for column in columns.values())] for title in titles]
    caption = " ".join(f"{name}: {group[0]['about']}." for name, group in groups.items())
    return Table(caption, ["method", *columns], rows)


def _errors(name: str, record: Record) -> Table:
    """Tabulate the images that a method got wrong most often."""
    caption = f"{record['title']} on {name}: the commonest errors. The JSON has them all."
    return Table(caption, ["image", "class", "taken for", "splits"], record["wrong"][:MOST_ERRORS])
