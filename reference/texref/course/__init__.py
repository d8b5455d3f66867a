"""The lab: a handout made from the core's docstrings, and a grader built on the oracle."""
