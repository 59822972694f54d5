"""Writes config/defaults.yaml from the settings' own fields. A test holds the file equal to this."""

import inspect
from collections.abc import Iterator
from pathlib import Path

import yaml

from go2_deploy.base.settings.section import Section
from go2_deploy.base.settings.whole import Settings

FILE = Path(__file__).parents[1] / "config" / "defaults.yaml"


def _lines(section: Section, indent: str) -> Iterator[str]:
    values = section.model_dump(mode="json")
    for name, field in type(section).model_fields.items():
        inner = getattr(section, name)
        if isinstance(inner, Section):
            yield from ("", f"# {inspect.getdoc(inner)}", f"{name}:", *_lines(inner, "  "))
            continue
        spelled = yaml.safe_dump(values[name], default_flow_style=True).removesuffix("...\n").strip()
        line = f"{indent}{name}: {spelled}"
        yield f"{line:<34}  # {field.description}" if field.description else line


def text() -> str:
    head = (
        "# Every setting, at its default. This list is not read: copy the keys that you change to a file for --config."
    )
    return "\n".join([head, *_lines(Settings(), ""), ""])


if __name__ == "__main__":
    FILE.write_text(text())
