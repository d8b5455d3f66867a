"""However a run ends, the port and its children end too."""

import signal
import subprocess
import sys
import time

import pytest

from tests.support import TEXREF
from texref.oracle.reports.text import command_line

# The port and a child of its own each keep writing to a file for as long as they live.
BEAT = "import sys, time\nfor _ in range(3000): open('beats', 'a').write('.'); time.sleep(0.02)"
PORT = f"""
import subprocess, sys
def gf_add(a, b):
    subprocess.Popen([sys.executable, "-c", "open('started', 'w').close()\\n" + {BEAT!r}])
    exec({BEAT!r})
"""


@pytest.fixture
def stuck(tmp_path):
    """Start a run, and return once its port is in an endless loop."""
    (tmp_path / "port.py").write_text(PORT)
    runs = []

    def start(timeout):
        command = ["conform", "--python", "port.py", "--only", "gf_add", "--timeout", str(timeout)]
        pipe = subprocess.PIPE
        runs.append(subprocess.Popen([*TEXREF, *command], cwd=tmp_path, stdout=pipe, stderr=pipe))
        while not (tmp_path / "started").exists() and runs[0].poll() is None:
            time.sleep(0.02)
        return runs[0]

    yield start
    runs[0].kill()
    runs[0].communicate()


def beats_stop(folder):
    sizes = [-1]
    while len(sizes) < 20:
        sizes.append((folder / "beats").stat().st_size)
        if sizes[-1] == sizes[-2]:
            return True
        time.sleep(0.4)
    return False


def test_after_a_hang(stuck, tmp_path):
    assert b"no reply came" in stuck(timeout=2).communicate(timeout=30)[0]
    assert beats_stop(tmp_path)


def test_when_the_oracle_is_killed(stuck, tmp_path):
    stuck(timeout=50).kill()
    assert beats_stop(tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_after_ctrl_c(stuck, tmp_path):
    conform = stuck(timeout=50)
    conform.send_signal(signal.SIGINT)
    assert conform.wait(timeout=20) == 130
    assert beats_stop(tmp_path)


WORDS = ["--only", "dwt/db2-*", "my port.py", "it's", r"C:\Users\me\port.py", "a&b(c)", "-Dx.y=1,2"]


def test_a_replay_line_has_only_double_quotes():
    assert command_line(WORDS) == (
        r'''--only "dwt/db2-*" "my port.py" "it's" "C:\Users\me\port.py" "a&b(c)" "-Dx.y=1,2"'''
    )


def test_this_systems_shell_reads_a_replay_line_back(tmp_path):
    (tmp_path / "show.py").write_text("import sys; print(sys.argv[1:])")
    words = [*WORDS, "$HOME", "folder\\", r"\\server\share"]
    line = command_line([sys.executable, "show.py", *words])
    shown = subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert shown.stdout.strip() == str(words)
