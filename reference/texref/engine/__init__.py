"""Runs the loops: plain or compiled, on one core or on all."""
