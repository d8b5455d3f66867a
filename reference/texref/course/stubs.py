"""Make each stub from the core function's own signature and docstring."""

import inspect
import re
import textwrap
from typing import get_type_hints

from numpy.typing import ArrayLike

from texref.oracle.operations import OPERATIONS

PLAIN_TYPES = {
    r"Bytes": "NDArray[np.uint8]",
    r"Integers": "NDArray[np.int64]",
    r"Floats": "NDArray[np.float64]",
    r"Sequence\[Label\]|list\[Any\]": "list",
    r"Label": "object",
    r"Wavelet|Mode|Energy|Pooling": "str",
}
# An editor that saves in a Windows code page would spoil any sign outside ASCII.
SIGNS = {
    "×": "x", "·": "*", "−": "-", "…": "...", "′": "'", "½": "0.5", "⊕": "XOR", "Σ": "sum",
    "√": "sqrt", "⌊": "floor(", "⌋": ")",
}  # fmt: skip
POWERS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


def stub(name: str, prefix: str = "") -> str:
    """Return a function to be filled in, named ``prefix + name``."""
    function = OPERATIONS[name]
    signature = inspect.getsource(function).partition('"""')[0].rstrip()
    for ours, plain in PLAIN_TYPES.items():
        signature = re.sub(rf"(?<!\w)({ours})(?!\w)", plain, signature)
    docstring = re.sub(r"\s\(clauses?\s[^)]*\)", "", inspect.getdoc(function) or "")
    hints = get_type_hints(function)
    if hints["return"] is float:  # A right answer may be NumPy's, which prints as np.float64(5.0).
        docstring = re.sub(rf"(?s)>>> ({name}\(.*\))", r">>> float(\1)", docstring)
        docstring = docstring.replace("\n... ", "\n... " + " " * len("float("))
    arrays = [each for each, kind in hints.items() if kind == ArrayLike]
    # The examples pass lists. These lines give them the types that the grader passes.
    kinds = {"signal": ", float", "band": ", float"}
    kinds["image"] = "" if name in ("wavedec2", "pbe_features") else ", np.uint8"
    lines = [f"{each} = np.asarray({each}{kinds.get(each, '')})" for each in arrays]
    body = [f'"""{in_ascii(docstring)}\n"""', *lines]
    body.append("raise NotImplementedError  # Replace this line with your code.\n")
    text = f"{signature}\n" + textwrap.indent("\n".join(body), "    ")
    text = text.replace("\n    ... ", "\n    ... " + " " * len(prefix))
    return text.replace(f"{name}(", f"{prefix}{name}(")


def in_ascii(text: str) -> str:
    """Spell a formula's signs as a programmer would type them."""
    text = re.sub(r"√(Σ .*?²)(?=$|  )", r"√(\1)", text, flags=re.MULTILINE)
    text = re.sub(r"√(\w+)", r"√(\1)", text)
    text = re.sub(r"GF\(2⁸\)", "GF(256)", text)
    text = re.sub(r"Σ (.+?)(?= / N|  |$|\)$)", r"sum(\1)", text, flags=re.MULTILINE)
    text = re.sub(r"⊕ (I\[.*?\])", r"XOR of \1", text)
    text = re.sub(r"⌊(.+?)/2⌋", r"\1 // 2", text)
    text = re.sub(r"\b([Ln])/2", r"\1 // 2", text)  # A float could neither index nor count.
    text = re.sub(r"\b2k\b", "2 * k", text).replace(") mod n", ") % n")
    text = re.sub(r"\|c\|", "abs(c)", text)
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda power: "**" + power[0].translate(POWERS), text)
    return text.translate(str.maketrans(SIGNS)).replace("``", "`")
