"""The text inside geometry files, as editors and exporters leave it."""

import codecs
import re
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

_DEEPEST = 200
_UNREAD = re.compile(rb"<!--.*?(?:-->|\Z)|<\?xml[^<>]*\?>", re.DOTALL)
"""Gazebo forgives `--` in a comment, and a declaration that does not come first."""


def plain(raw: bytes) -> bytes:
    """As UTF-8 with no mark, and with Unix's line ends."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raw = raw.decode("utf-16", "replace").encode()
    raw = raw.removeprefix(codecs.BOM_UTF8).replace(b"\xc2\xa0", b" ")
    return raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def xml_tree(raw: bytes) -> Element:
    """Prefixes stay in the names, since Gazebo's files often leave them undeclared."""
    builder = TreeBuilder()
    depth = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > _DEEPEST:
            raise ValueError(f"it is nested deeper than {_DEEPEST} levels")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_entity(name: str, *_: object) -> None:
        raise ValueError(f"it declares the XML entity '{name}'. Those are refused, since they can expand without end")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = refuse_entity
    text = _UNREAD.sub(lambda found: b"\n" * found[0].count(b"\n"), plain(raw))
    try:
        parser.Parse(text.decode(errors="replace"), True)
    except expat.ExpatError as error:
        raise ValueError(f"it is not valid XML: {error}") from None
    return builder.close()
