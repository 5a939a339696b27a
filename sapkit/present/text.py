"""Users' text, made fit for a page."""

import re

_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_SPACES = re.compile(r"[ \t\n\r\f\v\u2028\u2029]+")


def printable(text: str) -> str:
    """Text with a mark in place of each character that no page can hold."""
    return _CONTROLS.sub("\ufffd", text)


def one_line(text: object) -> str:
    """Printable text, with its white space collapsed."""
    return printable(_SPACES.sub(" ", str(text))).strip(" ")
