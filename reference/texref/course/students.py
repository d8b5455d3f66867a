"""Share out a class's download among its students, so that no two of them share a row.

An *entry* is a file, folder or archive at the top of the download. Entries with Canvas's or
Moodle's names belong to the student whom they name. Any other entry is one student.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from texref.course.exercises import PARTS, part_in_name
from texref.course.submission import has_work, is_backup, is_for
from texref.course.uploads import ARCHIVE, File, stem_of, without_copy_mark
from texref.data.folders import is_hidden, natural_order

# From Moodle's mod/assign/classes/downloader.php and Canvas's lib/content_zipper.rb.
MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_(file|onlinetext)_?(?P<rest>.*)")
UPLOAD = r"_([1-9]\d*_|(?=(text|link)\.html$))(?P<rest>.+)"
ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<name>anon_[A-Za-z0-9]{5})" + UPLOAD)
CANVAS = re.compile(r"(?P<name>([a-z0-9_-]|[^\0-~])*?)_(?P<late>LATE_)?(?P<id>[1-9]\d*)" + UPLOAD)
EXERCISE_NAME = re.compile(rf"(ex(ercise)?[ _]?\d+)?[ _]?({'|'.join(PARTS)})?", re.IGNORECASE)


@dataclass
class Student:
    """One row of the marks. ``site``, ``id`` and ``late`` come from Canvas's or Moodle's names.

    ``rivals`` names two folders or files of theirs that may be two people's work.
    """

    name: str
    id: str = ""
    late: bool = False
    site: str = ""
    files: list[File] = field(default_factory=list)
    rivals: tuple[str, ...] = ()


def students_in(files: Sequence[File], groups: bool = False) -> tuple[list[Student], list[File]]:
    """Return the students, and the files that belong to none of them.

    With ``groups``, each folder of the download is a group, whose own entries are students.
    """
    students: dict[tuple[str, str, str], Student] = {}
    strays = []
    for found in _owners(_unwrapped(files), groups):
        if not found.name and not found.site:
            strays += found.files
            continue
        student = students.setdefault((found.site, found.name, found.id), replace(found, files=[]))
        student.late |= found.late
        student.files += [file for file in found.files if file.path[-1]]
    # Names such as lab_2027_101_ann.zip look like Canvas's. In a download that Canvas made, they
    # do not all begin alike, and no entry has another kind of name.
    rows = students.values()
    is_canvas = len({each.name for each in rows}) > 1 and all(each.site for each in rows)
    for student in rows:
        if student.site != "Moodle" and not is_canvas:
            student.rivals = _rivals(student.files)
    return sorted(rows, key=lambda s: natural_order(s.name.lower() + s.id)), strays


def is_one_lab(files: Sequence[File]) -> bool:
    """Tell whether an exercise's own file, such as ex01_gf_add.py, lies at the top of a folder."""
    stems = (without_copy_mark(file.stem) for file in files if file.cells and not file.path[1:])
    return any(map(EXERCISE_NAME.fullmatch, stems))


def _owners(files: Sequence[File], groups: bool, prefix: str = "") -> Iterator[Student]:
    """Yield each entry's files under their owner's name, which is empty if they have none."""
    entries = _entries(files)
    by_site = _named_by_site(entries)
    stems = Counter(map(stem_of, _with_code(entries)))
    for entry, inside in entries.items():
        name = prefix + (entry if stems[stem_of(entry)] > 1 else stem_of(entry))
        first, is_folder = inside[0], len(inside[0].path) > 1
        if entry in by_site:
            yield by_site[entry]
        elif groups and is_folder and not is_one_lab(_within(inside)):
            yield from _owners(_within(inside), False, f"{name}/")
        elif is_folder or first.problem or first.is_notebook:
            yield Student(name, files=_within(inside))
        elif not part_in_name(entry) and any(is_for(first, part) for part in PARTS):
            yield Student(name, files=inside)
        else:
            yield Student("", files=[replace(first, path=(prefix + entry,))])


def _named_by_site(entries: dict[str, list[File]]) -> dict[str, Student]:
    """Return the entries that Moodle or Canvas named, with the students' own file names back."""
    found = {}
    for entry, files in entries.items():
        site, match = "Moodle", MOODLE.fullmatch(entry)
        if not match and (len(files[0].path) == 1 or ARCHIVE.search(entry)):  # Never a folder.
            site, match = "Canvas", ANONYMOUS.fullmatch(entry) or CANVAS.fullmatch(entry)
        if match:
            fields, rest = match.groupdict(), (match["rest"],) if match["rest"] else ()
            own = [replace(file, path=(*rest, *file.path[1:]) or ("",)) for file in files]
            late = bool(fields.get("late"))
            found[entry] = Student(match["name"], fields.get("id", ""), late, site, own)
    # Canvas never gives one id to two names, as ann_2027_1_4.zip and bo_2027_1_4.zip would.
    users = {(each.id, each.name) for each in found.values() if each.site == "Canvas" and each.id}
    if len(dict(users)) < len(users):
        return {entry: each for entry, each in found.items() if each.site == "Moodle"}
    return found


def _unwrapped(files: Sequence[File]) -> Sequence[File]:
    """Step into a folder or archive that is all of the download, if it holds a class."""
    entries = _with_code(_entries(files))
    if len(entries) != 1 or _named_by_site(entries):
        return files
    (inside,) = entries.values()
    if len(inside[0].path) == 1 or is_one_lab(_within(inside)):
        return files
    inner = _unwrapped(_within(inside))
    owners = [each for each in _owners(inner, False) if each.name and not is_backup(each.name)]
    return inner if len(owners) > 1 or any(each.site for each in owners) else files


def _rivals(files: Sequence[File]) -> tuple[str, ...]:
    """Name two sibling folders or files that answer one part, and may be two people's."""
    for part in PARTS:
        answers = [
            file
            for file in files
            if has_work(file, part)
            and not is_backup(str(file))
            and (file.is_notebook or part_in_name(file.stem) in (part, None))
        ]
        for one, other in combinations(answers, 2):
            pairs = enumerate(zip(one.path, other.path, strict=False))
            depth = next((n for n, (a, b) in pairs if a != b), 0)
            if not _are_versions(one, other, depth, files):
                return "/".join(one.path[: depth + 1]), "/".join(other.path[: depth + 1])
    return ()


def _are_versions(one: File, other: File, depth: int, files: Sequence[File]) -> bool:
    """Tell whether two answers, whose paths part at ``depth``, are plainly one student's."""
    short, long = sorted((stem_of(one.path[depth]), stem_of(other.path[depth])), key=len)
    named_alike = short in (long, without_copy_mark(long)) or (short == "lab" and short in long)
    if len(one.path) > depth + 1 and len(other.path) > depth + 1:  # Two folders.
        return named_alike and one.cells == other.cells
    folder = one.path[:depth]
    beside = [replace(f, path=f.path[depth:]) for f in files if f.path[:depth] == folder]
    return named_alike or is_one_lab(beside)


def _entries(files: Sequence[File]) -> dict[str, list[File]]:
    """Group files by the first name in their paths."""
    entries = defaultdict(list)
    for file in files:
        if file.path[0] and not is_hidden(file.path[0]):
            entries[file.path[0]].append(file)
    return entries


def _with_code(entries: dict[str, list[File]]) -> dict[str, list[File]]:
    """Leave out the entries that are single files without code."""
    return {
        entry: inside
        for entry, inside in entries.items()
        if any(file.path[1:] or file.cells or file.problem for file in inside)
    }


def _within(files: Sequence[File]) -> list[File]:
    """Take the first folder off each file's path."""
    return [replace(file, path=file.path[1:] or file.path) for file in files]
