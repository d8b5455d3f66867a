"""The lists of spec/reference.md, from the code's own signatures and docstrings."""

import importlib
import inspect
import re

# Each module with the names to list. None stands for its __all__.
MODULES = {
    "texref": None,
    "texref.fast": ["compiled", "loop"],
    "texref.sklearn": ["TextureFeatures", "TextureClassifier"],
    "texref.oracle": None,
    "texref.oracle.strategies": ["random_cases"],
    "texref.explain.neighbours": ["nearest_images"],
    "texref.explain.plots": ["gf_figure", "pbe_figure", "neighbours_figure"],
}
MEMBERS = {
    "Database": ["classes", "save"],
    "Evaluation": ["accuracy", "correct", "classes", "confusion", "per_class"],
    "Case": ["id", "run"],
}
CONSTANTS = {"METHODS": "The table of methods, by name: `gf`, `pbe` and those of chapter 9."}


def public_names(module):
    """Return the names by their clauses, and the rest as the module imports them: by subject."""

    def place(name):
        clause = re.match(r".*\(clauses? ([1-6]\.\d)", getattr(module, name).__doc__ or "")
        core = getattr(getattr(module, name), "__module__", "").startswith("texref.core.")
        return not core, clause[1] if clause else "7", list(vars(module)).index(name)

    return sorted(MODULES[module.__name__] or module.__all__, key=place)


def signature(function):
    """Leave out the annotations, which NumPy's versions spell out differently and at length."""
    parameters = [
        each.replace(annotation=each.empty, default=plain(each.default))
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return str(inspect.Signature(parameters)).replace("'", '"').replace("Ellipsis", "...")


def plain(default):
    """Show an object as ..., since it may print differently on another system."""
    literal = default is None or isinstance(default, str | int | float | tuple)
    return default if literal or default is inspect.Parameter.empty else ...


def summary(thing):
    assert thing.__doc__, f"{thing} needs a docstring"
    return inspect.getdoc(thing).split("\n\n")[0].replace("\n", " ").replace("``", "`")


def member(cls, name):
    thing = getattr(cls, name)
    return f"  - `.{name}{signature(thing) if callable(thing) else ''}` {summary(thing)}"


def entry(name, thing):
    if name in CONSTANTS:
        return [f"- `{name}`<br>{CONSTANTS[name]}"]
    if inspect.isclass(thing) and issubclass(thing, ValueError):
        return [f"- `{name}`, a `ValueError`<br>{summary(thing)}"]
    line = f"- `{name}{signature(thing)}`<br>{summary(thing)}"
    return [line, *(member(thing, each) for each in MEMBERS.get(name, []))]


def section(module_name):
    module = importlib.import_module(module_name)
    lines = [line for name in public_names(module) for line in entry(name, getattr(module, name))]
    return "\n".join([f"## `{module_name}`", "", *lines, ""])
