"""Make folders whose images only need to exist."""

import pytest

from texref.data.labels import Labelling, labelled_files


def labelled_images(folder, **labelling):
    """Return the paths of each class."""
    classes = {}
    for file in labelled_files(folder, Labelling(**labelling)):
        classes.setdefault(file.label, []).append(file.path)
    return classes


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"P5 1 1 255 .")


def link(path, target):
    try:
        path.symlink_to(target)
    except OSError:
        pytest.skip("this system has no symbolic links")
    if not path.is_symlink():
        pytest.skip("this system has no symbolic links")
