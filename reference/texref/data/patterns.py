"""Read classes, and other fields, from the names of files (chapter 7)."""

import logging
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from texref.core.checks import InputError
from texref.text import some_of

NUMBER = r"[0-9]+(?:\.[0-9]+)??"
NUMERIC_FIELDS = {"angle": f"-?{NUMBER}", "scale": f"-?{NUMBER}", "number": "[0-9]+"}
WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}

log = logging.getLogger(__name__)


def pattern_expression(pattern: str, longest: bool = False) -> re.Pattern[str]:
    """Translate a pattern with {class}, any other {fields}, and the wildcards *, ? and **.

    A field takes the shortest text that fits, or with ``longest`` the longest.

    >>> pattern_expression("{class}/{light}_*.png").fullmatch("cork/day_1_a.png").groupdict()
    {'class': 'cork', 'light': 'day'}
    """
    if not isinstance(pattern, str):
        raise TypeError(f'pattern must be text, such as "{{class}}_*.png", not {pattern!r}')
    text = unicodedata.normalize("NFC", pattern).replace("\\", "/").removeprefix("./")
    fields = re.findall(r"\{(.*?)\}", text)
    named_once = len(set(fields)) == len(fields) and all(map(str.isidentifier, fields))
    if "class" not in fields or not named_once:
        raise InputError(
            "a pattern has {class} once, and may have other {fields} and *, as in "
            f'"{{class}}_*.png". Put it in double quotes. This one is: {pattern}'
        )
    if "{class}*" in text or "*{class}" in text:
        raise InputError(
            f"{pattern} does not say where the class ends. Write what stands between it and "
            'the *, as in "{class}_*.png", or use "{class}{number}.png"'
        )
    pieces = re.split(r"(\{.*?\}|\*\*/|\*\*|\*|\?)", text)
    pieces[::2] = map(re.escape, pieces[::2])
    pieces[1::2] = [_translate(piece, longest) for piece in pieces[1::2]]
    return re.compile("".join(pieces), re.DOTALL)


def match_pattern(names: Mapping[Path, str], pattern: str) -> dict[Path, dict[str, str]]:
    """Return the fields of each image whose name fits, and log the others.

    ``names`` holds the path of each image within its folder, as ``image_names`` gives it.
    """
    found = _matches(names, pattern_expression(pattern))
    if not found:
        raise InputError(f"no image matches {pattern}. The names are {some_of(names.values(), 3)}")
    _check_one_reading(found, _matches(names, pattern_expression(pattern, longest=True)), pattern)
    if others := [name for path, name in names.items() if path not in found]:
        log.warning(f"left out, as not matching {pattern}: {some_of(others)}")
    return found


def _translate(piece: str, longest: bool) -> str:
    if piece in WILDCARDS:
        return WILDCARDS[piece] + ("?" if longest and piece == "*" else "")
    field = piece[1:-1]
    return f"(?P<{field}>{NUMERIC_FIELDS.get(field, '[^/]+' if longest else '[^/]+?')})"


def _matches(names: Mapping[Path, str], exact: re.Pattern[str]) -> dict[Path, dict[str, str]]:
    """Return the fields of each name that fits, ignoring case only if it does not fit otherwise.

    Otherwise "{class}C*" would cut brickC01 at its small c.
    """
    loose = re.compile(exact.pattern, exact.flags | re.IGNORECASE)
    tried = ((path, exact.fullmatch(name) or loose.fullmatch(name)) for path, name in names.items())
    return {path: match.groupdict() for path, match in tried if match}


def _check_one_reading(
    shortest: dict[Path, dict[str, str]], longest: dict[Path, dict[str, str]], pattern: str
) -> None:
    """Refuse "{class}_*" for cork_1, brown_bread_1 and brown_rice_1: brown may be half a name."""
    settled, doubtful = set(), {}
    for path, fields in shortest.items():
        short, long = fields["class"], longest[path]["class"]
        if any(map(str.isalpha, long.replace(short, "", 1))):
            doubtful[short] = f"{path.name} the class {short} or {long}"
        else:
            settled.add(short)
    if settled and (doubts := [text for name, text in doubtful.items() if name not in settled]):
        raise InputError(
            f"{pattern} could give {doubts[0]}. Write {{number}} where the name has its "
            'digits, as in "{class}_{number}.png", or list the classes with --labels'
        )
