"""Reads the YAML that trainers dump from Python objects. Its tags become plain data, and nothing runs."""

import re
from pathlib import Path
from typing import Any

import yaml

from go2_deploy.base import reading
from go2_deploy.base.yaml_loader import StrictLoader


class _TagsAsData(StrictLoader):
    pass


def _plain(loader: _TagsAsData, tag: str, node: yaml.Node) -> Any:
    if tag.endswith("builtins.slice"):  # Isaac Lab's way to say "all of them"
        return None
    if isinstance(node, yaml.SequenceNode):
        return loader.construct_sequence(node, deep=True)
    if isinstance(node, yaml.MappingNode):
        return loader.construct_mapping(node, deep=True)
    return node.value or tag


# No schema follows that would take these for true and false.
_TagsAsData.add_implicit_resolver("tag:yaml.org,2002:bool", re.compile(r"(?i)^(true|false|yes|no|on|off)$"), None)
_TagsAsData.add_multi_constructor("tag:yaml.org,2002:python/", _plain)


def read_tagged(path: Path) -> dict[str, Any]:
    return reading.read_yaml(path, _TagsAsData)
