import errno
import sys

import pytest

from tests.data.trees import link
from tests.support import TEXREF, names_in, run
from texref.data.files import check_target, replacing, write_text


def test_a_file_is_replaced_whole_or_not_at_all(tmp_path):
    path = tmp_path / "new" / "a.txt"
    write_text(path, "first")
    write_text(path, "second\n")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"third")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"second\n"
    assert names_in(path.parent) == ["a.txt"]


@pytest.mark.parametrize(
    "use", [lambda path: check_target(path, "database"), lambda path: write_text(path, "")]
)
class TestNamesThatCannotBeAFile:
    def test_a_folder_or_a_name_inside_a_file(self, tmp_path, use):
        with pytest.raises(ValueError, match="is a folder"):
            use(tmp_path)
        (tmp_path / "a").touch()
        with pytest.raises(ValueError, match="a is a file"):
            use(tmp_path / "a" / "b" / "c")

    @pytest.mark.skipif(sys.platform == "win32", reason="Windows has no error for such a loop")
    @pytest.mark.parametrize("name", ["loop", "loop/a.txt"])
    def test_a_loop_of_links(self, tmp_path, use, name):
        link(tmp_path / "loop", "loop")
        with pytest.raises(OSError, match=name) as caught:
            use(tmp_path / name)
        assert caught.value.errno == errno.ELOOP
        assert (tmp_path / "loop").is_symlink()


@pytest.mark.parametrize("command", ["train train -o out.npz", "features train -o out.npy"])
def test_a_full_disk_gives_one_error_and_keeps_the_old_file(folders, command):
    resource, out = pytest.importorskip("resource"), command.split()[-1]
    (folders / out).write_text("old")

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    finished = run(*TEXREF, *command.split(), "--force", cwd=folders, preexec_fn=small_disk)
    assert (finished.returncode, finished.stderr) == (1, f"texref: {out}: File too large\n")
    assert (folders / out).read_text() == "old"
    assert names_in(folders) == [out, "test", "train"]
