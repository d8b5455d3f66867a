import compileall
import json
import re
import signal
from collections import Counter
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

import texref
from tests.support import PACKAGE, save
from texref.cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would every process that these tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def bytecode():
    """Compile the package once, as pip does, or each of hundreds of processes may do so."""
    compileall.compile_dir(PACKAGE, quiet=2)


class Finished(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the command line in this process, in the test's own folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
        out, err = capsys.readouterr()
        return Finished(status, out, re.sub("note: compiling.*\n", "", err))  # On a cold cache.

    return run


@pytest.fixture
def folders(tmp_path):
    """train/ and test/, each with three tiles of brick and three of grass."""
    for part, top in (("train", 0), ("test", 256)):
        for name in ("brick", "grass"):
            for n in range(3):
                tile = texref.sample_image(name)[top : top + 40, 40 * n : 40 * n + 40]
                save(tile, tmp_path / part / name / f"{n}.png")
    return tmp_path


def pytest_terminal_summary(terminalreporter):
    """Say why tests were skipped, a line for each reason."""
    skips = terminalreporter.stats.get("skipped", [])
    missing = r"could not import .*(?:No module named '|pip install )([\w-]+).*"
    reasons = Counter(
        re.sub(missing, r"needs \1", skip.longrepr[2].removeprefix("Skipped: ")) for skip in skips
    )
    for reason, count in reasons.most_common():
        terminalreporter.write_line(f"skipped {count}: {reason}")
    if reasons:
        terminalreporter.write_line('pip install -e ".[dev]" adds every Python package named here.')
