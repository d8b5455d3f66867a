"""What a user reads about faults of fast code, after a run of every case of the operation."""

import numpy as np
import pytest

from tests.oracle.local_port import Local, diagnosis
from texref.oracle.model import RIGHT, Model
from texref.oracle.reports.failure import diagnosis_lines
from texref.oracle.run import conform


def tail(image):
    result = RIGHT.gf_operator(image)
    if result.shape[1] > 32:
        result[:, result.shape[1] // 32 * 32 :] = 0
    return result


def seams(image):
    result = RIGHT.gf_operator(image)
    result[:, 63::64] ^= 1
    return result


def threads(image):
    result = RIGHT.gf_operator(image)
    result[np.arange(1, 4) * len(result) // 4] ^= len(result) > 100
    return result


def saturating(image):
    return RIGHT.histogram(image).clip(0, 65535)


def uncounted_rows(image):
    sums = RIGHT.gf_operator(image)
    sums = sums[: len(sums) // 4 * 4] if len(sums) > 40 else sums
    return RIGHT.normalized_cumulative(RIGHT.histogram(sums))


def short_haar(image, wavelet="haar", mode="periodization", level=3):
    result = RIGHT.wavedec2(image, wavelet, mode, level)
    if wavelet == "haar" and image.dtype == np.uint8:
        result[0] = np.rint(result[0] * 2**level).astype(int).astype(np.int16) / 2**level
    return result


def single_when_long(signal, **options):
    return np.array(RIGHT.dwt(signal, **options), "f4" if len(signal) > 500 else "f8")


def in_halves(*halves, **options):
    return RIGHT.idwt(*halves, **options).astype("f2")


def last_ties_first(band):
    return RIGHT.ranking(band) if band.size < 1000 else band.size - 1 - RIGHT.ranking(band[::-1])


def in_strips(band, row, col, **options):
    top = row // 32 * 32
    return RIGHT.patch_energy(band[top : top + 32], row - top, col, **options)


def dropped_tail(a, b):
    end = len(a) // 16 * 16 if len(a) > 300 else None
    return RIGHT.euclidean_distance(a[:end], b[:end])


def expanded(a, b):
    a, b = a.astype("f4"), b.astype("f4")
    return np.sqrt(max(a @ a + b @ b - 2 * (a @ b), 0))


def first_features(train, labels, query, k=1):
    return RIGHT.knn_classify(train[:, :64], labels, query[:64], k)


def text_of(found):
    return "\n".join(f"{title}: {text}" for title, text in diagnosis_lines(found))


# Each fault, what its report must say, and words of causes that look like it.
FAULTS = [
    ("gf_operator", tail, ["3 x 35", "after whole blocks of 32", "is 0"], ["meet"]),
    ("gf_operator", seams, ["3 x 66", "multiples of 64"], ["left over"]),
    ("gf_operator", threads, ["103 x 3", "4 equal parts"], ["multiples"]),
    ("histogram", saturating, ["expected 65536", "saturates"], ["wraps", "left out"]),
    ("gf_features", uncounted_rows, ["43 x 3", "one row fewer"], ["saturates", "narrow"]),
    ("wavedec2", short_haar, ["level=4", "wraps round", "floats in place"], ["float32"]),
    ("dwt", single_when_long, ["501", "float32"], ["signs"]),
    ("idwt", in_halves, ["too narrow a type"], ["declare"]),
    ("patch_energy", in_strips, ["33 x 1", "patch=3", "patch=1"], ["times"]),
    ("euclidean_distance", dropped_tail, ["301", "is 0.0, expected 1.0"], ["times", "narrow"]),
    ("euclidean_distance", expanded, ["moved to the origin"], ["left out"]),
    ("knn_classify", first_features, ["2 x 65", "one feature fewer"], ["tied"]),
    (
        "select_coefficients",
        Model(ranking=last_ties_first).select_coefficients,
        ["one row fewer", "which holds 0, in place of (0, 0), which holds 0"],
        ["wraps"],
    ),
]


@pytest.mark.parametrize(("operation", "function", "said", "not_said"), FAULTS)
def test_the_report_and_its_replay_fit_the_fault(operation, function, said, not_said, monkeypatch):
    monkeypatch.setattr("texref.oracle.run.SHRINKING_SECONDS", 1e6)  # A busy machine gets as far.
    precision = "float32" if function in (in_halves, expanded) else "float64"
    found = diagnosis(operation, function, large=True, precision=precision)
    replay = conform(Local(precision, **{operation: function}), [found.smallest.case])
    report, again = text_of(found), replay.diagnoses[operation]
    assert [words for words in said if words not in report] == []
    assert [words for words in not_said if words in " ".join(found.clues + again.clues)] == []
    assert found.mistake is again.mistake is None
    assert "every failing input" not in text_of(again)
