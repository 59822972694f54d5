"""YAML as people mean it, where PyYAML follows version 1.1: no octal, no base 60, no dates, and tabs as spaces."""

import re
from collections.abc import Hashable
from typing import Any

import yaml

_TAG = "tag:yaml.org,2002:"
_DIGITS = r"[0-9][0-9_]*"
_RESOLVERS = {
    "null": r"~|null|Null|NULL|",
    "merge": r"<<",
    # `no` and `Off` stay text. A key that wants true or false still takes them.
    "bool": r"true|false",
    "int": rf"[-+]?({_DIGITS}|0x[0-9a-fA-F_]+|0b[01_]+)",
    "float": rf"[-+]?(({_DIGITS}\.?[0-9_]*|\.{_DIGITS})([eE][-+]?[0-9]+)?|\.(inf|Inf|INF))|\.(nan|NaN|NAN)",
}
_COMMA_IN_A_NUMBER = re.compile(r"(?<![\w.])(?:0|[1-9][0-9]{0,2})(,)0[0-9]+")
"""As in `1,024` or `0,05`. Nobody would begin a second number with that zero."""


class _Spelled:
    """A number that prints as it was typed, since `007` or `1.10` may turn out to be a name."""

    text: str

    def __str__(self) -> str:
        return self.text


class _SpelledInt(_Spelled, int):
    pass


class _SpelledFloat(_Spelled, float):
    pass


def _spelled(number: float, text: str) -> float:
    if str(number) == text:
        return number
    spelled = _SpelledInt(number) if isinstance(number, int) else _SpelledFloat(number)
    spelled.text = text
    return spelled


class StrictLoader(yaml.SafeLoader):
    """It also refuses repeated keys."""

    yaml_implicit_resolvers = {}

    def __init__(self, text: str) -> None:
        super().__init__(text)
        # A tab that indents a key stays an error, since its width is anyone's guess.
        spaced = re.sub(r"(?m)^([ \t]+)(?=[^\s#])|[ \t]+", lambda found: found[1] or " " * len(found[0]), text)
        self._spaced = spaced + "\0"
        self._split_numbers = {found.start(1): found[0] for found in _COMMA_IN_A_NUMBER.finditer(text)}

    def peek(self, index: int = 0) -> str:
        """Shows the scanner a space for a tab. Values keep their tabs, since they are read from the text itself."""
        return self._spaced[self.pointer + index]

    def fetch_flow_entry(self) -> None:
        number = self._split_numbers.get(self.pointer)
        if number:
            raise yaml.MarkedYAMLError(
                problem=f"the comma makes two values of {number}. "
                f"Write {number.replace(',', '')} or {number.replace(',', '.')}, or put a space after the comma",
                problem_mark=self.get_mark(),
            )
        super().fetch_flow_entry()

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"the key '{key.value}' is repeated", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def _integer(loader: StrictLoader, node: yaml.ScalarNode) -> float:
    digits = node.value.replace("_", "")
    return _spelled(int(digits, 10 if digits.lstrip("+-").isdecimal() else 0), node.value)


def _real(loader: StrictLoader, node: yaml.ScalarNode) -> float:
    return _spelled(loader.construct_yaml_float(node), node.value)


for _name, _pattern in _RESOLVERS.items():
    StrictLoader.add_implicit_resolver(_TAG + _name, re.compile(f"^(?:{_pattern})$"), None)
StrictLoader.add_constructor(_TAG + "int", _integer)
StrictLoader.add_constructor(_TAG + "float", _real)
# So that what was read can be written again.
yaml.SafeDumper.add_representer(_SpelledInt, lambda dumper, number: dumper.represent_int(int(number)))
yaml.SafeDumper.add_representer(_SpelledFloat, lambda dumper, number: dumper.represent_float(float(number)))
