import math
import pickle
import shutil
import sys
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import texref
from tests.core.bad_calls import BAD_CALLS
from tests.support import PACKAGE, TEXREF, noise, python, run
from texref.oracle.operations import OPERATIONS, call
from texref.oracle.strategies import random_cases
from texref.oracle.values import as_json
from texref.pipeline.decisions import decide

pytest.importorskip("numba")
from texref import fast


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


LAYOUTS = [np.copy, np.asfortranarray, read_only, lambda a: np.repeat(a, 2, axis=-1)[..., ::2]]


@pytest.mark.parametrize("operation", OPERATIONS)
@given(data=st.data())
def test_both_engines_give_the_same_bits(operation, data):
    case, layout = data.draw(random_cases(operation)), data.draw(st.sampled_from(LAYOUTS))

    def laid_out(value):
        if isinstance(value, list | tuple):
            return [laid_out(item) for item in value]
        if not isinstance(value, np.ndarray):
            return value
        # Sevenths are not exact, so a sum in another order would show.
        return layout(value / 7 if value.dtype == float else value)

    def bits(function):
        def wrapped(*arguments, **options):
            return function(*laid_out(arguments), **options)

        return repr(as_json(call(wrapped, operation, case.inputs)))

    assert bits(getattr(fast, operation)) == bits(getattr(texref, operation))


@given(st.integers(1, 600), st.integers(1, 9), st.sampled_from(LAYOUTS))
def test_neighbours_have_the_same_bits(samples, length, layout):
    train, queries = layout(noise(samples, length) / 7), layout(noise(3, length, seed=1) / 7)
    k = min(samples, 4)
    ours, plain = (m.nearest_neighbours(train, queries, k) for m in (fast, texref))
    assert repr(as_json(ours)) == repr(as_json(plain))


@pytest.mark.parametrize("name", texref.METHODS)
def test_every_method_has_the_same_bits(name):
    features = texref.METHODS[name].features
    pictures = [noise(19, 26), texref.sample_image("brick")[:32, :17], np.full((16, 16), 255)]
    for picture, layout in zip(pictures, LAYOUTS[1:], strict=True):
        assert fast.compiled(features)(layout(picture)).tobytes() == features(picture).tobytes()


@pytest.mark.parametrize(("name", "length"), [("gabor", 48), ("tswt", 84), ("regression", 16)])
def test_every_decision_rule_has_the_same_bits(name, length):
    train, labels, queries = noise(12, length) / 7, list("abc") * 4, noise(9, length, seed=1) / 7
    method = texref.METHODS[name]
    plain = decide(method, train, labels, queries, engine=texref.Engine("plain"))
    assert decide(method, train, labels, queries, engine=texref.Engine("fast")) == plain


@pytest.mark.parametrize(("name", "arguments", "words"), BAD_CALLS)
def test_both_engines_raise_the_same_errors(name, arguments, words):
    errors = []
    for module in (texref, fast):
        with pytest.raises((ValueError, TypeError), match=words) as caught:
            getattr(module, name)(*arguments)
        errors.append(repr(caught.value))
    assert errors[0] == errors[1]


def steps(call):
    """Count the lines of Python that a call runs in the algorithms."""
    lines = []

    def trace(frame, *_):
        lines.append(Path(frame.f_code.co_filename).parent.name)
        return trace

    call()
    sys.settrace(trace)  # Not setprofile, to which numba reports its compiled calls too.
    try:
        call()
    finally:
        sys.settrace(None)
    return lines.count("core") + lines.count("baselines")


def is_compiled(function):
    """Tell whether four times the pixels cost a function next to no more Python."""
    small, large = (steps(partial(function, noise(side, side))) for side in (32, 64))
    return large < 1.2 * small


@pytest.mark.parametrize("name", texref.METHODS)
def test_no_plain_loop_runs_under_the_fast_engine(name):
    engine = texref.Engine("fast")
    assert is_compiled(lambda image: texref.extract_features([image], name, engine=engine))


def helper(image):
    return texref.gf_features(image)


class Describer:
    def __call__(self, image):
        from texref import gf_features

        return gf_features(image)


@pytest.mark.parametrize(
    "function",
    [
        lambda image: texref.gf_features(image),
        lambda image: helper(image),
        lambda image: texref.METHODS["gf"].features(image),
        partial(helper),
        Describer(),
    ],
)
def test_a_users_function_is_compiled_however_it_reaches_the_loops(function):
    assert is_compiled(fast.compiled(function))
    assert not is_compiled(function)


def doubled(value):
    return 2 * value


@fast.loop
def own_loop(values):
    total = 0
    for value in values:
        total += doubled(value)
    return total


def test_a_users_own_loop_is_compiled_with_its_helper():
    assert fast.compiled(own_loop)(np.arange(5)) == own_loop(np.arange(5)) == 20
    huge = np.array([2**62], object), np.array([2**62])
    assert (own_loop(huge[0]), fast.compiled(own_loop)(huge[1])) == (2**63, -(2**63))  # An int64.


WEIGHTS = np.ones(1)
settings = ModuleType("settings")
settings.weights = np.ones(1)


def test_an_array_that_changes_in_place_is_seen():
    enclosed = np.ones(1)

    @fast.loop
    def weighted(value):
        return value * WEIGHTS[0] * settings.weights[0] * enclosed[0]

    results = [fast.compiled(weighted)(3.0)]
    for array in (WEIGHTS, settings.weights, enclosed):
        array *= 2
        results.append(fast.compiled(weighted)(3.0))
    assert results == [3, 6, 12, 24]


def sqrt(x):
    return math.sqrt(x)


def factorial(n):
    return n * factorial(n - 1) if n else 1


def test_only_a_helper_that_really_calls_itself_is_refused():
    assert fast.compiled(fast.loop(lambda x: sqrt(x)))(9.0) == 3
    with pytest.raises(TypeError, match="factorial calls itself"):
        fast.compiled(fast.loop(lambda n: factorial(n)))(3)


def test_a_generator_is_refused():
    with pytest.raises(TypeError, match="generator"):
        fast.compiled(lambda image: (yield helper(image)))


def test_the_batch_functions(folders):
    plain = {"engine": texref.Engine("plain")}
    expected = texref.train(folders / "train", "pbe", **plain)
    database = fast.train(folders / "train", "pbe")
    assert database.features.tobytes() == expected.features.tobytes()
    scores = fast.evaluate(database, folders / "test", k=3)
    assert scores == texref.evaluate(expected, folders / "test", k=3, **plain)
    assert fast.classify(database, folders / "test", k=3) == scores.predictions
    assert scores.confusion == [[3, 0], [0, 3]]
    assert is_compiled(lambda image: fast.train({"a": [image]}))


def test_fast_has_the_same_names_and_they_pickle():
    assert set(texref.__all__) <= set(vars(fast))
    for name in ("gf_features", "extract_features"):
        assert pickle.loads(pickle.dumps(getattr(fast, name))) is getattr(fast, name)


def test_a_change_in_a_running_notebook_is_seen(monkeypatch):
    band = [[1.0, 1.25]]
    assert fast.select_coefficients(band, 50) == [(0, 1)]
    monkeypatch.setattr(texref.core.selection, "KEY_SCALE", 1.0)
    assert fast.select_coefficients(band, 50) == [(0, 0)]
    monkeypatch.setattr(texref.core.field.add, "__code__", (lambda a, b: a | b).__code__)
    assert fast.gf_operator([[1, 1, 0], [0, 0, 0], [0, 0, 0]]).item() == 1


SUM = "from texref import fast; print(fast.gf_operator([[1, 1, 0], [0, 0, 0], [0, 0, 0]]).item())"


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "texref", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def test_the_cache_is_used_and_never_stale(checkout):
    options = {"cwd": checkout, "env": {"NUMBA_DEBUG_CACHE": "1", "PYTHONDONTWRITEBYTECODE": "1"}}
    # The callee's file is edited after it is loaded, and before anything is compiled.
    edit = (
        "import pathlib, texref; file = pathlib.Path('texref/core/field.py')\n"
        "file.write_bytes(file.read_bytes().replace(b'a ^ b', b'a | b'))\n"
    )
    first, second, third = (python(code, **options) for code in (edit + SUM, SUM, SUM))
    assert [output[-1] for output in (first, second, third)] == ["0", "1", "1"]
    assert "data saved" in second
    assert "data loaded" in third
    assert "data saved" not in third


def flipped(data):
    third = len(data) // 3
    return data[:third] + bytes(byte ^ 1 for byte in data[third : third + 99]) + data[third + 99 :]


@pytest.mark.parametrize(("ending", "damage"), [("nbc", flipped), ("nbi", lambda data: data[:40])])
def test_a_damaged_cache_is_mended(tmp_path, ending, damage):
    options = {"env": {"NUMBA_DEBUG_CACHE": "1", "NUMBA_CACHE_DIR": str(tmp_path)}}
    python(SUM, **options)
    (file,) = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(damage(file.read_bytes()))
    second, third = python(SUM, **options), python(SUM, **options)
    assert (second[-1], "data saved" in second) == ("0", True)
    assert (third[-1], "data saved" in third) == ("0", False)


def test_it_works_with_nowhere_to_cache(checkout):
    # Permissions do not stop root, but nobody can make a folder where a file is.
    blocked = checkout / "texref" / "core" / "__pycache__"
    blocked.touch()
    env = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked / "below"))
    assert python(SUM, cwd=checkout, env=env) == "0"


def test_a_command_says_that_it_is_compiling_only_when_it_is(folders):
    command = [*TEXREF, "features", "train", "--engine", "fast"]
    options = {"cwd": folders, "env": {"NUMBA_CACHE_DIR": str(folders / "cache")}}
    first, second = run(*command, **options), run(*command, **options)
    assert (first.stderr.count("compiling"), second.stderr) == (1, "")
    assert first.stdout == second.stdout
