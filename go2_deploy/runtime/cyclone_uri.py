"""Reads which network interfaces a user's CYCLONEDDS_URI names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from go2_deploy.base.network import LOOPBACK

_SOURCES = re.compile(r"<.*?>(?=\s*(?:,|$))|[^<,\s][^,]*", re.DOTALL)
"""The variable is a list, with commas between, of XML texts and of files."""


@dataclass(frozen=True)
class Interface:
    name: str = ""
    address: str = ""
    required: bool = True

    @property
    def is_loopback(self) -> bool:
        return self.name == LOOPBACK or self.address in (LOOPBACK, "localhost", "127.0.0.1")


def _interfaces_in(element: ElementTree.Element, domain: int) -> Iterator[Interface]:
    tag = element.tag.rpartition("}")[2].lower()
    given = {name.lower(): value for name, value in element.items()}
    if tag == "domain" and given.get("id", "any") not in ("any", str(domain)):
        return
    if tag == "networkinterface":
        yield Interface(given.get("name", ""), given.get("address", ""), given.get("presence_required") != "false")
    elif tag == "networkinterfaceaddress":
        yield Interface(address=(element.text or "").strip())
    for child in element:
        yield from _interfaces_in(child, domain)


def interfaces(uri: str, domain: int) -> list[Interface]:
    """Cyclone also takes a shorthand that is not XML. What cannot be read counts as an interface with no name."""
    found: list[Interface] = []
    for source in _SOURCES.findall(uri):
        try:
            text = source if source.startswith("<") else Path(source.strip().removeprefix("file://")).read_bytes()
            found += _interfaces_in(ElementTree.fromstring(text), domain)
        except (OSError, ElementTree.ParseError):
            found.append(Interface())
    return found
