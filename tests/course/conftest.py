import compileall

import pytest

from tests.support import PACKAGE


@pytest.fixture(autouse=True, scope="session")
def bytecode():
    """Compile the package once, as pip does, or each of hundreds of workers may do so."""
    compileall.compile_dir(PACKAGE, quiet=2)
