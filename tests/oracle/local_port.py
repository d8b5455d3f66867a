"""A port in this process, which is quicker to start than a real one."""

import numpy as np

from texref.oracle import cases
from texref.oracle.operations import call
from texref.oracle.run import conform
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


def diagnosis(operation, function, large=False, precision="float64", **stages):
    """Diagnose a function on the vectors or, if ``large``, on every case that a user's run has."""
    chosen = cases(operation, large=large, layouts=large)
    port = Local(precision, **stages, **{operation: function})
    return conform(port, chosen).diagnoses.get(operation)
