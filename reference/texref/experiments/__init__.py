"""Rerun the papers' experiments. ``plans`` lists them, and ``run`` carries one out.

A ``Design`` says which images train and which test; ``views`` and ``materials`` make designs.
A ``Part`` is one method on one design. ``measure`` turns a part into a *record* of its scores,
and ``tables`` and ``charts`` show the records.
"""
