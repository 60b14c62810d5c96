"""What GraphML and GEXF share: XML, and values of a declared type."""

import re
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

from gromov.io._members import Member
from gromov.io.networks.record import real

BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_WHOLE_TYPES = ("int", "integer", "long", "short", "byte", "biginteger")
_REAL_TYPES = ("float", "double", "bigdecimal")
# GEXF has "listdouble", and graph-tool's GraphML "vector_double".
_VECTOR_TYPES = {
    start + kind: kind
    for start in ("list", "vector_")
    for kind in ("boolean", *_WHOLE_TYPES, *_REAL_TYPES)
}


def parse_xml(member: Member) -> Element:
    """With tags that have no namespace, since each version of a format has its own.

    Expat limits how far entities expand, and ElementTree loads no external ones.
    """
    data = member.bytes().lstrip()
    names_its_encoding = data.startswith(b"<?xml") and b"encoding" in data.partition(b">")[0]
    try:
        root = fromstring(
            member.text().lstrip() if member.encoding and not names_its_encoding else data
        )
    except (ParseError, LookupError) as error:
        raise ValueError(error) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def required(element: Element, attribute: str) -> str:
    if (value := element.get(attribute)) is None:
        raise ValueError(f"a <{element.tag}> has no {attribute}")
    return value


def typed(text: str, kind: str) -> Any:
    """Text that is not of its type stays text, and is refused only if it is used as a number."""
    if kind in _REAL_TYPES and (number := real(text)) is not None:
        return number
    if kind in _WHOLE_TYPES:
        with suppress(ValueError):
            if -(2**63) <= (whole := int(text)) < 2**63:  # As text, a larger one is still a label.
                return whole
    if kind == "boolean" and text.strip().lower() in BOOLEANS:
        return BOOLEANS[text.strip().lower()]
    if kind in _VECTOR_TYPES:
        items = re.findall(r"[^][(),;|\s]+", text)
        return [typed(item, _VECTOR_TYPES[kind]) for item in items] or None
    return text if kind == "string" else text.strip() or None
