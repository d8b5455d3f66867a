"""Give images their classes: by their folders, by a pattern or from a table (chapter 7)."""

import logging
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from texref.core.checks import InputError
from texref.data.files import PathLike
from texref.data.folders import composed, image_names, is_hidden, natural_order, without_ending
from texref.data.label_tables import Columns, read_table
from texref.data.patterns import match_pattern
from texref.text import some_of

SPLIT_WORD = re.compile(
    r"(train(ing|val)?|test(ing)?|val(id(ation|ate)?)?|dev|eval(uation)?|holdout|fold|split)"
    r"(set|data|images?|imgs?)?"
)
MASK_MARKS = re.compile(r"/(images?|masks?|labels?)(?=/)|[_-](mask|label|gt)$", re.IGNORECASE)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Labelling:
    """This says where the classes are: in a ``pattern``, in a table of ``labels``, or neither.

    With neither, they are the names of folders. ``columns`` chooses two of the table's columns.
    """

    pattern: str | None = None
    labels: PathLike | None = None
    columns: Columns | None = None

    def __post_init__(self) -> None:
        if self.pattern is not None and self.labels is not None:
            raise InputError("the classes come from either a pattern or a file of labels, not both")
        if not isinstance(self.labels, str | os.PathLike | None):
            kind = type(self.labels).__name__
            raise TypeError(f"labels must be the path of a CSV file, not {kind}")
        if self.columns is None:
            return
        if self.labels is None:
            raise InputError("columns chooses the columns of a table: give that with labels")
        if not isinstance(self.columns, tuple | list) or len(self.columns) != 2:
            raise TypeError(f'columns must be a pair such as ("file", 3), not {self.columns!r}')

    @property
    def by_folders(self) -> bool:
        """Whether the classes are the names of folders."""
        return self.pattern is None and self.labels is None


class LabelledFile(NamedTuple):
    """An image file, its path within the given folder, and what is known of it.

    ``sample``, ``angle`` and ``scale`` are empty unless a pattern or a table gives them.
    """

    path: Path
    name: str
    label: str
    sample: str = ""
    angle: float | None = None
    scale: float | None = None


def labelled_files(folder: PathLike, labelling: Labelling) -> list[LabelledFile]:
    """Return the images of a folder with their classes, in the order of the classes."""
    names = image_names(folder)
    if labelling.by_folders:
        files = _in_class_folders(Path(folder), names)
    else:
        files = with_stated_labels(names, labelling)
    return sorted(files, key=lambda file: natural_order(file.label))


def with_stated_labels(names: Mapping[Path, str], labelling: Labelling) -> list[LabelledFile]:
    """Label images by a pattern or a table. ``names`` holds their paths within their folder."""
    if labelling.labels is not None:
        found = read_table(names, labelling.labels, labelling.columns)
    else:
        assert labelling.pattern is not None
        found = match_pattern(names, labelling.pattern)
    files = []
    for path, fields in found.items():
        angle, scale = (float(fields[key]) if key in fields else None for key in ("angle", "scale"))
        label, sample = fields["class"], fields.get("sample", "")
        files.append(LabelledFile(path, names[path], label, sample, angle, scale))
    _check_spellings(files)
    return files


def _check_spellings(files: list[LabelledFile]) -> None:
    """Refuse classes such as Cork and cork, which may be one class or two."""
    first: dict[str, LabelledFile] = {}
    for file in files:
        plain = unicodedata.normalize("NFKC", file.label).casefold().replace("_", " ")
        other = first.setdefault(plain.lstrip("0").rstrip(". \0"), file)
        if other.label != file.label:
            raise InputError(
                f"{other.path} has the class {other.label}, and {file.path} has {file.label}. "
                "Spell them alike if they are one class, and further apart if they are two"
            )


def _in_class_folders(folder: Path, names: Mapping[Path, str]) -> list[LabelledFile]:
    """Label each image by the first folder of its name, and log what is left out."""
    files = [LabelledFile(path, n, n.split("/")[0]) for path, n in names.items() if "/" in n]
    classes = {file.label for file in files}
    loose = [path for path, name in names.items() if "/" not in name]
    if not files or (len(classes) == 1 and len(loose) > len(files)):
        raise InputError(
            f"{folder} has no class folders for {some_of((path.name for path in loose), 3)}. "
            'If the names hold the classes, say where, as in --pattern "{class}_*.png". '
            "If a table lists them, give --labels FILE.csv. "
            "If each file is a scan of its own class, cut them up with texref tiles"
        )
    check_class_folders(folder, [file.name for file in files])
    if loose:
        log.warning(f"left out, as not in a class folder: {some_of(loose)}")
    folders = (path for path in folder.iterdir() if path.is_dir() and not is_hidden(path.name))
    if empty := sorted(path for path in folders if composed(path.name) not in classes):
        log.warning(f"left out, as holding no images: {some_of(empty)}")
    return files


def check_class_folders(folder: Path, names: Collection[str]) -> None:
    """Refuse a folder unless it is plain that its subfolders are the classes (clause 7.5).

    ``names`` are the paths of its images within it.
    """
    below: dict[str, set[str]] = {}
    for top, *rest, _ in (name.split("/") for name in names if "/" in name):
        below.setdefault(top, set()).update(rest[:1])
    parts = [top for top in below if _is_split(top)]
    if len(below) == 1 and any(below.values()):
        parts = list(below)
    if len(parts) > 1 or (parts and (below[parts[0]] or len(below) == 1)):
        example = next((top for top in parts if "train" in top.lower()), parts[0])
        raise InputError(
            f"{folder} holds {some_of(parts)}, which seem to be parts of a data set and not "
            'classes (if they are classes, add --pattern "{class}/**"). '
            f"Name the folder that holds the classes or the images, such as {folder / example}"
        )
    counts = Counter(name for inner in below.values() for name in inner if not _is_split(name))
    repeated = sorted((name for name in counts if counts[name] > 1), key=natural_order)
    if len(repeated) > 1 and not _are_numbered(repeated):
        raise InputError(
            f"{folder} can be read in two ways. For the classes {some_of(below)}, give --pattern "
            f'"{{class}}/**". For the classes {some_of(repeated)}, give --pattern "*/{{class}}/**"'
        )
    _check_no_masks(folder, names)


def _is_split(name: str) -> bool:
    """Tell whether a folder is named as a part of a data set, as seg_train or TestSet is."""
    words = re.findall("[A-Z]?[a-z]+|[A-Z]+", name)
    has_split_word = any(SPLIT_WORD.fullmatch(word.lower()) for word in words)
    return has_split_word or name.lower() in ("images", "masks", "annotations")


def _are_numbered(names: list[str]) -> bool:
    """Tell whether names differ only in a number or a last letter, and do not say "class".

    >>> _are_numbered(["sample_a", "sample_b"]), _are_numbered(["class1", "class2"])
    (True, False)
    """
    stems = {re.sub(r"[0-9]+|(^|[ _-]).$|(?<=[a-z])[A-Z]$", "", name) for name in names}
    return len(stems) == 1 and not re.match("class|label|categor", stems.pop().lower())


def _check_no_masks(folder: Path, names: Collection[str]) -> None:
    """Refuse x.jpg beside x.png, x_mask.png or masks/x.png: often a photograph and its mask."""
    first: dict[str, str] = {}
    for name in names:
        other = first.setdefault(MASK_MARKS.sub("", without_ending(name)), name)
        if other != name:
            pattern = "/".join(["{class}", *other.split("/")[1:-1], "*" + Path(other).suffix])
            raise InputError(
                f"{folder} holds both {other} and {name}, which may be a photograph and its mask. "
                "Move the masks away, or give a pattern that only the photographs fit, like "
                f'--pattern "{pattern}". To use both, give --pattern "{{class}}/**"'
            )


def sample_paths(files: list[LabelledFile]) -> dict[Path, list[str]]:
    """Return what is known of each file's sample: its stated name, or the folders below its class.

    Where no folder is named as the class, the one that holds all of its images stands for it.
    """
    folders = {file.path: file.name.split("/")[:-1] for file in files}
    shared: dict[str, list[str]] = {}
    for file in files:
        above = shared.setdefault(file.label, list(folders[file.path]))
        while above != folders[file.path][: len(above)]:
            above.pop()
    paths = {}
    for file in files:
        own = folders[file.path]
        depth = own.index(file.label) + 1 if file.label in own else len(shared[file.label])
        paths[file.path] = [file.sample.casefold()] if file.sample else own[depth:]
    return paths
