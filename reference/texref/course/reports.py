"""Write the marks for a student, for a spreadsheet, and for Canvas and Moodle to import."""

import platform
import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib import metadata
from importlib.util import find_spec
from typing import Any

from texref import __version__
from texref.course.exercises import Lab, module_name, number_of
from texref.course.grader import MarksOrReason
from texref.course.scoring import NOT_STARTED, Mark
from texref.course.students import Student
from texref.course.uploads import File
from texref.oracle.reports.failure import format_lines
from texref.text import Row, csv_line, printable, table

BOM = "\ufeff"  # Without it, Excel reads UTF-8 in the system's code page.
ClassMarks = Sequence[tuple[Student, MarksOrReason]]


def total(marks: Sequence[Mark]) -> float:
    """Add up what was earned."""
    return round(sum(mark.marks for mark in marks), 2)


def out_of(marks: Sequence[Mark]) -> float:
    """Add up what could be earned."""
    return round(sum(mark.out_of for mark in marks), 2)


def title(mark: Mark) -> str:
    """Name a part with its number."""
    return f"{number_of(mark.part)} {mark.part}"


def versions() -> str:
    """List the versions that can change a mark, so that an appeal can be marked again."""
    names = [name for name in ("numpy", "hypothesis", "IPython") if find_spec(name)]
    packages = [f"{name} {metadata.version(name)}" for name in names]
    return ", ".join([f"texref {__version__}", f"Python {platform.python_version()}", *packages])


def as_text(marks: Sequence[Mark]) -> str:
    """Return the feedback, then the table of marks."""
    sections = [f"{title(mark)}\n{format_lines(mark.feedback)}" for mark in marks if mark.feedback]
    rows = [
        [f"{number_of(m.part):2} {m.part}", f"{m.marks:4g} / {m.out_of:g}", m.summary]
        for m in marks
    ]
    sections.append(table(["exercise", "marks", ""], rows, left=3))
    return "\n\n".join([*sections, f"total: {total(marks):g} of {out_of(marks):g}"])


def next_step(marks: Sequence[Mark], files: Sequence[File]) -> list[str]:
    """Tell a student of files that were not read, and which stub to open."""
    lines = [printable(f"{file}: {file.problem}") for file in files if file.problem]
    stems = {file.stem for file in files}
    fresh = [module_name(mark.part) for mark in marks if mark.summary == NOT_STARTED]
    if fresh and fresh[0] in stems:
        lines.append(f"next: open {fresh[0]}.py, read its docstring, and write your code there")
    return lines


def as_data(marks: Sequence[Mark]) -> dict[str, Any]:
    """Return the marks for JSON."""
    names = ("part", "marks", "out_of", "summary", "feedback", "file")
    parts = [{name: getattr(mark, name) for name in names} for mark in marks]
    return {"total": total(marks), "out_of": out_of(marks), "parts": parts}


def table_of_files(files: Sequence[File], marks: Sequence[Mark]) -> str:
    """Say what became of each file that was handed in, apart from the handout's chapters."""
    rows = []
    for file in sorted(files, key=str):
        if numbers := [str(number_of(mark.part)) for mark in marks if mark.file == str(file)]:
            rows.append([file, f"marked for {', '.join(numbers)}"])
        elif file.cells:
            rows.append([file, "not marked: a stub, a helper or a spare copy"])
        elif file.problem or "chapters" not in file.path:
            rows.append([file, file.problem or "not code"])
    return table(["file", ""], rows, left=2)


def as_feedback(student: Student, marks: MarksOrReason) -> str:
    """Return the text of one student's feedback file."""
    heading = f"Texture lab: feedback for {printable(student.name)}"
    body = f"Not marked: {printable(marks)}" if isinstance(marks, str) else as_text(marks)
    files = table_of_files(student.files, [] if isinstance(marks, str) else marks)
    return f"{BOM}{heading}\n\n{body}\n\n{files}\n\nMarked with {versions()}.\n"


def labels(students: Sequence[Student]) -> list[str]:
    """Return a name for each student that is theirs alone."""
    counts = Counter(student.name for student in students)
    return [f"{s.name} {s.id}".strip() if counts[s.name] > 1 else s.name for s in students]


def feedback_names(students: Sequence[Student]) -> list[str]:
    """Name each student's feedback file, so that any system can keep them all."""
    names: dict[str, str] = {}
    for label in labels(students):
        stem = re.sub(r"[^\w ,.()'-]", "_", label)[:60].strip(" .") or "_"
        stem = re.sub(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", "_", stem)
        while stem.casefold() in names:
            stem += "+"
        names[stem.casefold()] = f"{stem}.txt"
    return list(names.values())


def as_csv(lab: Lab, seed: int, results: ClassMarks) -> str:
    """Return a row for each student. One who could not be marked has a remark and no marks."""
    rows: list[Row] = [
        ["student", "total", "out of", *lab.marks, "id", "late", "seed", "versions", "remarks"]
    ]
    full, record = f"{sum(lab.marks.values()):g}", [seed, versions()]
    for student, marks in results:
        if isinstance(marks, str):
            figures, remarks = ["", full, *[""] * len(lab.marks)], marks
        else:
            figures = [f"{total(marks):g}", full, *(f"{mark.marks:g}" for mark in marks)]
            remarks = _remarks(student, marks)
        late = "late" if student.late else ""
        rows.append([student.name, *figures, student.id, late, *record, remarks])
    return BOM + "".join(map(csv_line, rows))


def for_site(site: str, lab: Lab, results: ClassMarks) -> str:
    """Return a file for Canvas's gradebook to import, or a grading worksheet for Moodle.

    A student with no total is left out, since an empty cell would erase their mark in Canvas.
    """
    totals = [
        (student, f"{total(marks):g}")
        for student, marks in results
        if student.site == site and student.id and not isinstance(marks, str)
    ]
    if site == "Canvas":  # As its lib/gradebook_importer.rb reads it.
        rows = [["Student", "ID", "Section", "Texture lab"]]
        rows.append(["Points Possible", "", "", f"{sum(lab.marks.values()):g}"])
        rows += [[student.name, student.id, "", marks] for student, marks in totals]
    else:  # As mod/assign/feedback/offline reads it. It keeps a grade that is newer than ours.
        now = datetime.now(UTC).isoformat(timespec="seconds")
        rows = [["Identifier", "Full name", "Grade", "Last modified (grade)"]]
        rows += [[f"Participant {each.id}", each.name, marks, now] for each, marks in totals]
    return "".join(map(csv_line, rows))


def _remarks(student: Student, marks: Sequence[Mark]) -> str:
    """Tell the instructor what was not read, and why marks were lost."""
    remarks = [f"{file}: {file.problem}" for file in student.files if file.problem]
    if absent := [str(number_of(mark.part)) for mark in marks if not mark.file]:
        remarks.append(f"no work for {', '.join(absent)}")
    for mark in marks:
        if mark.file and mark.share < 1:
            remarks.append(f"{mark.part}: {mark.summary}")
        headings = ("copies", "error") if mark.share else ("copies", "error", "problem")
        remarks += [text for heading, text in mark.feedback if heading in headings]
    return "; ".join(dict.fromkeys(remarks))
