"""Tell the marks to a student and to a spreadsheet."""

from collections.abc import Sequence
from typing import Any

from texref.course.download import Student
from texref.course.exercises import module_name, number_of
from texref.course.scoring import NOT_STARTED, Mark
from texref.course.uploads import File
from texref.oracle.reports.failure import format_lines
from texref.text import csv_line, printable, table

BOM = "\ufeff"  # Without it, Excel reads UTF-8 in the system's code page.
TOLD = ("copies", "error")  # The feedback that an instructor's table repeats.


def total(marks: Sequence[Mark]) -> float:
    """Add up what was earned."""
    return round(sum(mark.marks for mark in marks), 2)


def out_of(marks: Sequence[Mark]) -> float:
    """Add up what could be earned."""
    return round(sum(mark.out_of for mark in marks), 2)


def title(mark: Mark) -> str:
    """Name a part with its number."""
    return f"{number_of(mark.part)} {mark.part}"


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


def fates(files: Sequence[File], marks: Sequence[Mark]) -> dict[str, str]:
    """Say what became of each file."""
    found = {}
    for file in sorted(files, key=str):
        numbers = [str(number_of(mark.part)) for mark in marks if mark.file == str(file)]
        unused = "not marked: a stub, a helper or a spare copy" if file.cells else "not code"
        found[str(file)] = f"marked for {', '.join(numbers)}" if numbers else file.problem or unused
    return found


def as_feedback(student: Student, marks: Sequence[Mark] | str) -> str:
    """Return the text of one student's feedback file."""
    heading = f"Texture lab: feedback for {printable(student.name)}"
    body = f"Not marked: {printable(marks)}" if isinstance(marks, str) else as_text(marks)
    rows = fates(student.files, [] if isinstance(marks, str) else marks).items()
    return f"{BOM}{heading}\n\n{body}\n\n{table(['file', ''], rows, left=2)}\n"


def as_csv(worth: dict[str, float], rows: Sequence[tuple[Student, list[Mark] | str]]) -> str:
    """Return a row for each student. One who could not be marked has a remark and no marks."""
    lines = [csv_line(["student", "total", "out of", *worth, "id", "late", "remarks"])]
    full = f"{sum(worth.values()):g}"
    for student, marks in rows:
        if isinstance(marks, str):
            figures, remarks = ["", full, *[""] * len(worth)], [marks]
        else:
            figures = [f"{total(marks):g}", full, *(f"{mark.marks:g}" for mark in marks)]
            remarks = [f"{file}: {file.problem}" for file in student.files if file.problem]
            if absent := [str(number_of(mark.part)) for mark in marks if not mark.file]:
                remarks.append(f"no work for {', '.join(absent)}")
            remarks += [f"{m.part}: {m.summary}" for m in marks if m.file and m.share < 1]
            remarks += [text for m in marks for heading, text in m.feedback if heading in TOLD]
        late = "late" * student.late
        lines.append(csv_line([student.name, *figures, student.id, late, "; ".join(remarks)]))
    return BOM + "".join(lines)
