"""The lab's notebook imports this. Its ``check`` marks the cells as the grader will."""

from typing import Any

import texref as subject
from texref.core.filters import filter_pair
from texref.course.exercises import Lab, chosen_parts
from texref.course.grader import Grader, check_installation
from texref.course.reports import as_text
from texref.course.scoring import NOT_STARTED
from texref.course.uploads import File
from texref.oracle.reports.failure import format_lines

__all__ = ["Checker", "filter_pair", "subject"]

_cells: dict[str, str] = {}  # The newest code of each cell, in the order of their first runs.
_again: dict[str, str] = {}  # The cells that were run since the first rerun, in that order.


class Checker:
    """The notebook's ``check``: ``check(3)`` marks exercise 3, and ``check()`` the whole lab."""

    def __init__(self, marks: dict[str, float]) -> None:
        from IPython import get_ipython

        self.grader = Grader(Lab(marks))
        if not _cells:
            shell = get_ipython()
            _cells.update({code: code for code in shell.history_manager.input_hist_raw})
            shell.events.register("pre_run_cell", _remember)

    def __call__(self, *exercises: int | str) -> None:
        parts = chosen_parts(getattr(each, "__name__", each) for each in exercises)
        files = [File(("notebook.ipynb",), (*_cells.values(), *_again.values()))]
        check_installation(self.grader.lab.narrowed(parts).marks, files)
        marks = list(self.grader.grade(files, parts))
        if len(marks) > 1:
            print(as_text(marks))
            return
        (mark,) = marks
        if not mark.file or mark.summary == NOT_STARTED:
            print("Not started. Write your code in the cell above, run it, and run this again.")
            return
        verdict = "Right" if mark.share == 1 else "Not yet"
        print(f"{verdict}: {mark.marks:g} of {mark.out_of:g} marks ({mark.summary})")
        if mark.feedback:
            print(format_lines(mark.feedback))


def _remember(run: Any) -> None:
    """Keep a cell's newest code. Where cells have no ids, its older code stays before it."""
    key = getattr(run, "cell_id", None) or run.raw_cell
    if _again or key in _cells:  # It keeps its first place too, as later cells may need it there.
        _again.pop(key, None)
        _again[key] = run.raw_cell
    _cells[key] = run.raw_cell
