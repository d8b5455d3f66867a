"""Say how the wrong values relate to the right ones, where one relation holds for all of them."""

import math
from collections.abc import Sequence

import numpy as np

from texref.oracle.comparison import Comparison
from texref.oracle.model import Array
from texref.oracle.suite.tolerances import largest
from texref.oracle.values import flat, is_number, numbers, shape

LEAST_VALUES = 5  # Fewer different wrong values fit some relation by chance.


def error_clue(results: Sequence[Comparison]) -> str | None:
    """Return the first relation that all these wrong results show, if there is one."""
    if any(each.got is None for each in results):
        shapes = {_misshapen(each) for each in results if each.got is None}
        return shapes.pop() if len(shapes) == 1 else None
    if results[0].case.operation == "knn_classify":
        return None
    pairs = [(flat(each.got) * 1.0, flat(each.wanted) * 1.0) for each in results]
    bad = flat([each.bad for each in results])
    got, wanted = (np.concatenate(column)[bad] for column in zip(*pairs, strict=True))
    if not np.isfinite(got).any():
        return "each wrong value is NaN or infinite: look for an overflow, 0 / 0 or unset memory"
    if len(np.unique(wanted)) < LEAST_VALUES:
        return None
    if (got == got[0]).all():
        is_limit = got[0] != 0 and (wanted / got[0] > 1).all()
        cause = ", and should lie beyond that, as when a number saturates" if is_limit else ""
        return f"each wrong value is {got[0]:.10g}{cause}"
    if all(_equal(e, np.sort(a), np.sort(b)) for e, (a, b) in zip(results, pairs, strict=True)):
        return "the values are right, but in another order"
    if np.allclose(got, -wanted, 1e-6, 0):
        return "only signs differ"
    return _wrapped(got - wanted) or _scaled(results) or _rounding(results)


def _misshapen(wrong: Comparison) -> str | None:
    """Describe a result that has the wrong shape, if its values are right."""
    if wrong.result is None:
        return "nothing is returned (or NaN, which some JSON writers print as null)"
    if not all(map(is_number, numbers(wrong.result))):
        return None
    is_turned = len(shape(wrong.result)) == 2 and shape(wrong.result) == wrong.wanted[0].T.shape
    if is_turned and _equal(wrong, flat(wrong.result), flat(wrong.wanted[0].T)):
        return "the result is transposed: rows and columns have changed places"
    if _equal(wrong, flat(wrong.result), flat(wrong.wanted)):
        return "the values are right, but nested differently"
    return None


def _wrapped(errors: Array) -> str | None:
    """Describe errors that are all multiples of 256, or of a higher power of two."""
    if not (np.abs(errors) < 2**50).all() or np.abs(errors - np.rint(errors)).max() > 1e-3:
        return None
    divisor = int(np.gcd.reduce(np.rint(errors).astype(np.int64)))
    if (step := math.gcd(divisor, 2**32)) < 256 or not np.rint(errors).all():
        return None
    return f"each error is a multiple of {step:,}, as when a narrow integer wraps round"


def _scaled(results: Sequence[Comparison]) -> str | None:
    """Describe results that are each the right one times a factor."""
    factors = []
    for each in results:
        got, wanted = flat(each.got), flat(each.wanted)
        factors.append(largest(got) / (largest(wanted) or math.nan))
        if not _equal(each, got / factors[-1], wanted):
            return None
    if np.allclose(factors, factors[0], 1e-6, 0):
        return f"every value is {factors[0]:.7g} times the right one"
    if max(len(np.unique(flat(each.wanted))) for each in results) < LEAST_VALUES:
        return None
    span = f"from {min(factors):.7g} to {max(factors):.7g}"
    return f"each result is the right one times a factor, {span}: check what you divide by"


def _rounding(results: Sequence[Comparison]) -> str | None:
    """Describe errors that are no larger than the rounding of a narrow float."""
    if results[0].wanted[0].dtype != float:
        return None
    errors = [largest(flat(e.got) - flat(e.wanted)) / (largest(e.wanted) or 1) for e in results]
    # In a sum over many inputs, a few that are lost make as small an error as rounding does.
    few_terms = any(map(_has_few_terms, results))
    fair = (Comparison(e.case, e.result, "float32") for e in results if e.case.fair("float32"))
    is_tiny = np.median(errors) < (1e-6 if few_terms else 1e-7)
    if results[0].precision == "float64" and is_tiny and all(each.worst <= 1 for each in fair):
        return (
            "the errors are of the size of float32's rounding, as from a step in float32, short "
            "constants or too few printed digits. A float32 port should declare that precision"
        )
    if few_terms and max(errors) < 3e-3:
        return (
            f"the errors are at most {max(errors):.1g} of the largest value, as from too narrow a "
            "type, an approximation or an inexact constant"
        )
    return None


def _has_few_terms(wrong: Comparison) -> bool:
    """Tell whether each value of a result is a sum over only a few values of the input."""
    is_local = wrong.case.operation != "gf_features"  # Each of its totals covers the whole image.
    return wrong.case.size <= 64 or (is_local and wrong.case.size <= 2 * flat(wrong.wanted).size)


def _equal(wrong: Comparison, a: Array, b: Array) -> bool:
    """Tell whether two vectors agree within a comparison's tolerance."""
    return a.shape == b.shape and np.allclose(a, b, 0, np.min(wrong.bounds[0].allowed))
