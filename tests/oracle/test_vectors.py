import hashlib
import json
import re

import pytest

from tests.regenerate.vectors import vector_files
from tests.support import ROOT
from texref.oracle import assert_conforms, cases
from texref.oracle.operations import OPERATIONS

VECTORS = ROOT / "spec" / "vectors"


def test_the_files_are_what_the_code_gives_bit_for_bit():
    on_disk = {path.name: path.read_text("utf-8") for path in VECTORS.iterdir()}
    drifted = [name for name, text in vector_files().items() if on_disk.pop(name, None) != text]
    assert not drifted + list(on_disk), "run: python -m tests.regenerate.vectors"


def test_the_files_are_small_and_their_ids_are_unique():
    assert sum(path.stat().st_size for path in VECTORS.iterdir()) < 2_000_000
    ids = [
        case["id"]
        for name in OPERATIONS
        for case in json.loads((VECTORS / f"{name}.json").read_bytes())["cases"]
    ]
    assert len(set(ids)) == len(ids) > 600


def test_every_clause_about_an_operation_has_a_case():
    chapters = "".join(path.read_text("utf-8") for path in (ROOT / "spec").glob("[1-6]-*.md"))
    tested = {clause for case in cases(invalid=True) for clause in case.clauses}
    assert tested == set(re.findall(r"^\*\*(\d\.\d+) ", chapters, re.M))


@pytest.mark.parametrize("operation", OPERATIONS)
def test_the_reference_gives_the_answers_worked_by_hand(operation):
    independent = [case for case in cases(operation) if case.source != "reference"]
    assert independent
    for case in independent:
        assert_conforms(case, case.run(OPERATIONS[operation]))


def test_the_reference_refuses_every_invalid_case():
    for case in (each for each in cases(invalid=True) if each.invalid):
        with pytest.raises((ValueError, TypeError)):
            case.run(OPERATIONS[case.operation])


def test_every_case_is_fair_in_float64_and_every_operation_has_some_in_float32():
    assert cases(precision="float64") == cases()
    assert {case.operation for case in cases(precision="float32")} == set(OPERATIONS)


def test_export(cli, tmp_path):
    assert cli("conform", "--export", "out").status == 0
    assert (tmp_path / "out" / "dwt.json").read_bytes() == vector_files()["dwt.json"].encode()
    (tmp_path / "out" / "dwt.json").write_text("my notes")
    assert "--force" in cli("conform", "--export", "out").err
    assert (tmp_path / "out" / "dwt.json").read_text() == "my notes"


def test_export_keeps_only_the_chosen_cases(cli, tmp_path):
    assert cli("conform", "--export", "out", "--only", "gf_add/1-and-1").status == 0
    (path,) = (tmp_path / "out").iterdir()
    assert [case["id"] for case in json.loads(path.read_bytes())["cases"]] == ["gf_add/1-and-1"]
    assert "filters.json" in cli("conform", "--export", "out", "--only", "dwt").out
    assert cli("conform", "--export", "out", "--only", "dwt/large-*").status == 2


def test_the_vectors_of_release_0_1_0_are_unchanged():
    """The digest was taken from that release's files. Leave later cases out of it."""
    released = sorted(
        [case.id, case.inputs, case.expected, None if case.invalid else case.tolerances]
        for case in cases(invalid=True)
    )
    digest = hashlib.sha256(json.dumps(released).encode()).hexdigest()
    assert digest == "ba78472c32403a28084e0a1c84cddb9bf51558ce74033d053064db8c1bc98d7a"
