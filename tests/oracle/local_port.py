"""A port in this process, which is quicker to start than a real one."""

import numpy as np

from texref.oracle.operations import call
from texref.oracle.run import cases, conform
from texref.oracle.values import as_json


class Local:
    takes_arrays, timeout = True, 1000

    def __init__(self, precision="float64", **functions):
        self.precision, self.functions = precision, functions
        self.operations, self.notes = list(functions), {}

    def restart(self):
        self.notes.clear()

    def ask(self, operation, inputs):
        with np.errstate(all="ignore"):
            try:
                return {"result": as_json(call(self.functions[operation], operation, inputs), True)}
            except (ValueError, IndexError) as error:
                return {"error": str(error)}


def diagnosis(operation, function, largest=0, precision="float64", **earlier):
    """Diagnose a function on the vectors, and on cases of real size up to ``largest`` values."""
    chosen = cases(operation, large=bool(largest))
    chosen = [case for case in chosen if not case.arrays or case.size <= largest]
    port = Local(precision, **earlier, **{operation: function})
    return conform(port, chosen).diagnoses.get(operation)
