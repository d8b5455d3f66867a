"""Write the lab, check a student's work, or mark a whole class.

  texref course new lab
  texref course check lab
  texref course grade submissions -o marks.csv --seed 2027

Checking runs the code in the folder with your own rights.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from texref.cli import options as shared
from texref.course import reports
from texref.course.exercises import chosen_parts
from texref.course.grader import Grader, Mark
from texref.course.handout import write_lab
from texref.course.submissions import NoLabError, grade_class, lab_within, parts_in
from texref.data.files import check_target, write_text
from texref.text import printable, table


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    new = actions.add_parser("new", help="write the lab; files that exist are kept")
    check = actions.add_parser("check", help="mark one lab, with hints")
    grade = actions.add_parser("grade", help="mark FOLDER/<student>/ into one CSV file")
    for action, function in ((new, _new), (check, _check), (grade, _grade)):
        action.set_defaults(action=function)
        action.add_argument("folder", type=Path, metavar="FOLDER")
        action.add_argument(
            "--exercises", metavar="LIST", help="names or numbers, as in 1,2,dwt (default: all)"
        )
        shared.add_json(action)
    check.add_argument("--gradescope", metavar="FILE", help="also write Gradescope's results.json")
    grade.add_argument("-o", "--out", required=True, metavar="FILE", help="the CSV file to write")
    for action in (check, grade):
        action.add_argument("--seed", type=int, default=0, help="of the random inputs (default: 0)")
        shared.add_timeout(action, 5)
        shared.add_force(action)


def run(options: Namespace) -> int:
    with shared.usage():
        listed = options.exercises.replace(",", " ").split() if options.exercises else None
        parts = chosen_parts(listed or None)
    return int(options.action(options, parts))


def _new(options: Namespace, parts: list[str]) -> int:
    written = write_lab(options.folder, parts)
    if options.json:
        shared.print_json([{"file": str(path), "written": new} for path, new in written.items()])
    else:
        rows = [[path, "written" if new else "kept as it is"] for path, new in written.items()]
        print(table(["file", ""], rows, left=2))
        print(f"\nStart with {printable(options.folder / 'README.md')}.")
    return 0


def _check(options: Namespace, parts: list[str]) -> int:
    if options.gradescope:
        # An instructor's run: a missing file scores 0, and is never left out of the total.
        check_target(options.gradescope, reports.GRADESCOPE_SIGNATURE, options.force)
        try:
            marks = Grader(parts, options.seed, options.timeout).grade(lab_within(options.folder))
        except NoLabError as error:
            marks = [Mark(part, 0, str(error)) for part in parts]
        write_text(options.gradescope, reports.as_gradescope(marks))
    else:
        # A student may keep an older copy inside the lab.
        lab = options.folder if parts_in(options.folder) else lab_within(options.folder)
        grader = Grader(parts_in(lab), options.seed, options.timeout)
        marks = grader.grade(lab, parts if options.exercises else None)
    if options.json:
        shared.print_json(reports.as_data(marks))
    else:
        print(reports.as_text(marks))
    return int(not options.gradescope and any(mark.marks < mark.out_of for mark in marks))


def _grade(options: Namespace, parts: list[str]) -> int:
    check_target(options.out, reports.CSV_SIGNATURE, options.force)
    students = grade_class(options.folder, Grader(parts, options.seed, options.timeout), True)
    write_text(options.out, reports.as_csv(parts, students))
    data = {
        name: {"error": marks} if isinstance(marks, str) else reports.as_data(marks)
        for name, marks in students.items()
    }
    if options.json:
        shared.print_json(data)
    else:
        rows = [[name, each.get("error") or f"{each['total']:g}"] for name, each in data.items()]
        print(table(["student", "total"], rows, left=2))
    return int(any("error" in each for each in data.values()))
