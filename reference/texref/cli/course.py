"""Write the lab, check a student's work, or mark a whole class.

  texref course new lab
  texref course check lab
  texref course grade submissions.zip -o marks.csv --seed 2027
  texref course gradescope -o autograder.zip --seed 2027

Each reads the exercises and their marks from lab.toml, if the current folder has one.
Checking runs students' code with your own rights.
"""

import logging
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from texref.cli import options as shared
from texref.core.checks import InputError
from texref.course import gradescope, reports
from texref.course.exercises import LAB_FILE, PARTS, THIS_PYTHON, Lab, chosen_parts, part_in_name
from texref.course.grader import TIMEOUT, Grader, check_installation, why_unmarkable
from texref.course.handout import write_lab
from texref.course.scoring import Mark
from texref.course.students import is_one_lab, students_in
from texref.course.uploads import File, read_upload
from texref.data.files import check_target, replacing, write_text
from texref.oracle import check_reference
from texref.text import printable, some_of, table

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    new = actions.add_parser("new", help="write the lab; files that exist are kept")
    check = actions.add_parser("check", help="mark one lab, with hints")
    grade = actions.add_parser("grade", help="mark a class into a CSV file and feedback files")
    bundle = actions.add_parser("gradescope", help="write an autograder to upload to Gradescope")
    new.add_argument("folder", type=Path, metavar="FOLDER")
    new.add_argument("--notebook", action="store_true", help="as one Jupyter notebook")
    check.add_argument("folder", type=Path, metavar="LAB", help="a folder, zip file or notebook")
    check.add_argument("--gradescope", metavar="FILE", help="also write Gradescope's results.json")
    grade.add_argument("folder", type=Path, metavar="DOWNLOAD", help="a folder or a zip file")
    grade.add_argument(
        "--feedback", type=Path, metavar="FOLDER", help="(default: marks-feedback, for marks.csv)"
    )
    grade.add_argument("--jobs", type=shared.positive, metavar="N", help="(default: all cores)")
    grade.add_argument("--groups", action="store_true", help="each folder is a group of students")
    grade.add_argument(
        "--best-copy",
        action="store_true",
        help="rival answers in a folder are one student's copies",
    )
    bundle.add_argument("--seed", type=int, required=True, help="of the random inputs: a secret")
    for action, kind in ((grade, "CSV"), (bundle, "zip")):
        meaning = f"the {kind} file to write"
        action.add_argument("-o", "--out", type=Path, required=True, metavar="FILE", help=meaning)
    for action, function in ((new, _new), (check, _check), (grade, _grade), (bundle, _bundle)):
        action.set_defaults(action=function)
        action.add_argument("--settings", type=Path, metavar="FILE", help=f"(default: {LAB_FILE})")
        action.add_argument("--exercises", metavar="LIST", help="only these, as in 1,2,dwt")
        shared.add_json(action)
    for action in (check, grade):
        action.add_argument("--seed", type=int, default=0, help="of the random inputs (default: 0)")
        shared.add_timeout(action, TIMEOUT)
    for action in (check, grade, bundle):
        shared.add_force(action)


def run(options: Namespace) -> int:
    with shared.usage():
        only = chosen_parts((options.exercises or "").replace(",", " ").split())
    return int(options.action(options, only))


def _lab(options: Namespace, only: list[str], *candidates: Path) -> Lab:
    """Read the first candidate lab.toml that exists. With none, ``only`` says what is set."""
    path = options.settings or next(filter(Path.is_file, candidates), None)
    lab = Lab.read(path) if path else Lab.usual(only or PARTS)
    with shared.usage():
        lab.narrowed(only)
    return lab


def _instructors_lab(options: Namespace, only: list[str], *candidates: Path) -> Lab:
    """Read the instructor's lab.toml. Do not pass over edits to that of a lab that lies near."""
    lab = _lab(options, only, *candidates)
    in_download = Path.cwd() in [each.parent.resolve() for each in candidates[1:]]
    if not (options.settings or only or any(map(Path.is_file, candidates)) or in_download):
        for path in Path().glob(f"*/{LAB_FILE}"):
            if replace(Lab.read(path), install="") != lab:
                raise InputError(
                    f"{path} sets other marks or another Python. Name it with --settings"
                )
    return lab


def _grader(options: Namespace, lab: Lab, only: list[str], files: list[File]) -> Grader:
    """Return the grader, once this installation is known to be fit to mark the files."""
    check_installation(lab.narrowed(only).marks, files)
    if lab.python != THIS_PYTHON:
        log.warning(f"this is Python {THIS_PYTHON}, but the lab is marked with {lab.python}")
    return Grader(lab, options.seed, options.timeout)


def _new(options: Namespace, only: list[str]) -> int:
    own = options.folder / LAB_FILE
    lab = _lab(options, only, Path(LAB_FILE), own).narrowed(only)
    if own.is_file() and Lab.read(own) != lab:
        raise InputError(f"{options.folder} holds a lab with other settings. Name a new folder")
    written = write_lab(options.folder, lab, options.notebook)
    if options.json:
        shared.print_json([{"file": str(path), "written": new} for path, new in written.items()])
    else:
        rows = [[path, "written" if new else "kept as it is"] for path, new in written.items()]
        print(table(["file", ""], rows, left=2))
        print(f"\nStart with {printable(next(iter(written)))}.")
    return 0


def _check(options: Namespace, only: list[str]) -> int:
    path = options.folder
    files = [file for file in read_upload(path) if file.path[-1]]
    if options.gradescope:  # An instructor's run, in which the student's own settings have no say.
        check_target(options.gradescope, "gradescope.json", options.force)
        candidates = [] if Path.cwd().is_relative_to(path.resolve()) else [Path(LAB_FILE)]
    elif reason := why_unmarkable(files):
        raise InputError(f"{path} is no lab: {reason}. Make one with: texref course new")
    else:
        home = path if path.is_dir() else path.parent
        inner = sorted((file.path for file in files if file.path[-1] == LAB_FILE), key=len)
        candidates = [Path(LAB_FILE), home / LAB_FILE, *(home.joinpath(*each) for each in inner)]
    lab = _lab(options, only, *candidates)
    marks: list[Mark] = []

    def save() -> None:
        """Write Gradescope's results so far, which stand if the time runs out."""
        if options.gradescope:
            write_text(options.gradescope, gradescope.as_results(lab.narrowed(only), marks, files))

    grader = _grader(options, lab, only, files)
    save()
    for mark in grader.grade(files, only):
        marks.append(mark)
        save()
    if options.json:
        shared.print_json(reports.as_data(marks))
    else:
        print(reports.as_text(marks), *reports.next_step(marks, files), sep="\n")
    return int(not options.gradescope and any(mark.share < 1 for mark in marks))


def _grade(options: Namespace, only: list[str]) -> int:
    download, out = options.folder, options.out
    check_target(out, "marks", options.force)
    feedback = options.feedback or out.with_name(f"{out.stem}-feedback")
    exports = {
        site: out.with_name(f"{out.stem}-{site.lower()}.csv") for site in ("Canvas", "Moodle")
    }
    lab = _instructors_lab(options, only, Path(LAB_FILE), download / LAB_FILE)
    files = _read_download(download, [out, feedback, *exports.values()])
    students, strays = students_in(files, options.groups)
    if not students:
        raise InputError(f"{download} holds no student's work. Give each their own folder or zip")
    if options.best_copy:
        students = [replace(student, rivals=()) for student in students]
    exports = {site: exports[site] for site in sorted({s.site for s in students if s.id})}
    feedback_files = [feedback / name for name in reports.feedback_names(students)]
    kinds = {path: f"marks for {site}" for site, path in exports.items()}
    for path, kind in (dict.fromkeys(feedback_files, "feedback") | kinds).items():
        check_target(path, kind, options.force)
    if strays:
        log.warning(f"not marked, as they belong to no student: {some_of(strays, len(strays))}")
    without_id = [student.name for student in students if not student.id]
    if without_id and any(student.site for student in students):
        log.warning(
            "enter these marks by hand, as anonymous or renamed work has no id for the site to "
            f"import: {some_of(without_id)}"
        )

    grader = _grader(options, lab, only, [file for each in students for file in each.files])
    marked = grader.grade_class(students, only, shared.jobs(options))
    lab, results = lab.narrowed(only), list(zip(students, marked, strict=True))
    for path, (student, marks) in zip(feedback_files, results, strict=True):
        write_text(path, reports.as_feedback(student, marks))
    write_text(out, reports.as_csv(lab, options.seed, results))
    for site, path in exports.items():
        write_text(path, reports.for_site(site, lab, results))
    data = {
        label: {"error": marks} if isinstance(marks, str) else reports.as_data(marks)
        for label, marks in zip(reports.labels(students), marked, strict=True)
    }
    if options.json:
        shared.print_json(data)
    else:
        totals = [[name, each.get("error") or f"{each['total']:g}"] for name, each in data.items()]
        print(table(["student", "total"], totals, left=2))
        full = f"{sum(lab.marks.values()):g}"
        print(printable(f"Marks out of {full} are in {out}, and feedback in {feedback}."))
        for site, path in exports.items():
            print(printable(f"Upload {path} to {site}."))
    lost_work = any(file.cells and part_in_name(file.stem) for file in strays)
    return int(lost_work or any("error" in each for each in data.values()))


def _read_download(path: Path, outputs: list[Path]) -> list[File]:
    """Read a class's files, but not the instructor's settings or an earlier run's results."""
    root = path.resolve()
    ours = [each.resolve() for each in [*outputs, path / LAB_FILE]]
    files = [
        f for f in read_upload(path) if not any(map(root.joinpath(*f.path).is_relative_to, ours))
    ]
    scripts = [file for file in files if len(file.path) == 1 and file.cells]
    if 2 * sum(is_one_lab([file]) for file in scripts) > len(scripts):
        raise InputError(f"{path} is one lab. Mark it with: texref course check")
    return files


def _bundle(options: Namespace, only: list[str]) -> int:
    lab = _instructors_lab(options, only, Path(LAB_FILE)).narrowed(only)
    check_target(options.out, "gradescope.zip", options.force)
    check_reference()
    with replacing(options.out) as file:
        file.write(gradescope.as_bundle(lab, options.seed))
    full = sum(lab.marks.values())
    if options.json:
        shared.print_json({"file": str(options.out), "out_of": full})
    else:
        print(printable(f"Upload {options.out} to a programming assignment worth {full:g} points."))
    return 0
