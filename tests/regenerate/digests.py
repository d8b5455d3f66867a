"""Freeze the core's answers to the cases of real size:  python -m tests.regenerate.digests

It needs numba, since the plain loops would take many minutes.
"""

import json

import numpy as np

from texref.oracle.operations import OPERATIONS, call
from texref.oracle.suite import DIGESTS, digest, named_inputs


def core_digest(core, operation, given):
    answer = call(getattr(core, operation), operation, given.inputs)
    return digest(given, np.array(answer) if operation == "select_coefficients" else answer)


if __name__ == "__main__":
    from texref import fast

    digests = {
        operation: {
            given.name: core_digest(fast, operation, given) for given in named_inputs(operation)
        }
        for operation in OPERATIONS
    }
    DIGESTS.write_bytes(json.dumps(digests, indent=0).encode() + b"\n")
