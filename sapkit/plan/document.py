"""YAML as mappings, lists and text. No scalar is given a type here: the schema decides that."""

import unicodedata
from dataclasses import dataclass, field
from typing import Any

import yaml

from sapkit.errors import InputError

MAX_BYTES = 5_000_000
MAX_DEPTH = 20
MAX_VALUES = 500_000

_FILE_KEYS = {"data", "pilot", "control", "bibliography", "sources", "manifest", "file", "attributes"}
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass
class Document:
    """A parsed file, with the line of each dotted key."""

    name: str
    value: Any = None
    lines: dict[str, int] = field(default_factory=dict)
    _values: int = 0

    def place(self, key: str) -> str:
        """The file and the line of a key, or of the nearest enclosing key that is written."""
        while key and key not in self.lines:
            key = key.rpartition(".")[0]
        return f"{self.name}, line {self.lines[key]}" if key else self.name

    def _build(self, node: yaml.Node, path: tuple[str, ...]) -> Any:
        self._values += 1
        if len(path) > MAX_DEPTH or self._values > MAX_VALUES:
            raise _too_large(self.name)
        if isinstance(node, yaml.ScalarNode):
            return _text(node, exact=path[:1] != ("arms",) and not _FILE_KEYS.isdisjoint(path))
        if isinstance(node, yaml.SequenceNode):
            return [self._build(item, (*path, str(index))) for index, item in enumerate(node.value)]
        merged: dict[str, Any] = {}
        written: dict[str, Any] = {}
        for key_node, child in node.value:
            line = key_node.start_mark.line + 1
            if not isinstance(key_node, yaml.ScalarNode):
                raise InputError(f"{self.name}, line {line}: a key must be plain text. Put it in quotes.")
            key = _text(key_node)
            dotted = ".".join((*path, key))
            if key in written:
                raise InputError(
                    f"{self.name}, line {line}: {dotted} is repeated from line {self.lines[dotted]}. Keep one."
                )
            self.lines[dotted] = line
            value = self._build(child, (*path, key))
            if key == "<<" and isinstance(value, dict):
                merged |= value
            else:
                written[key] = value
        return merged | written


def _text(node: yaml.Node, *, exact: bool = False) -> str:
    """Accents are composed, as they are in the results; but a file's name must stay as the file system has it."""
    return (node.value if exact else unicodedata.normalize("NFC", node.value)).strip()


def _too_large(name: str) -> InputError:
    return InputError(
        f"{name}: a plan may have {MAX_BYTES:,} bytes, {MAX_DEPTH} levels of nesting and {MAX_VALUES:,} values "
        "with aliases expanded. Make it smaller."
    )


def _check_depth(source: bytes | str, name: str) -> None:
    """The composer recurses, so depth is measured on the flat stream of events first."""
    depth = 0
    for event in yaml.parse(source, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise _too_large(name)


def parse(source: bytes | str, name: str) -> Document:
    """Parse YAML, refusing repeated keys and documents past the limits."""
    if len(source) > MAX_BYTES:
        raise _too_large(name)
    try:
        _check_depth(source, name)
        root = yaml.compose(source, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(
            f"{name}{line}: not valid YAML: {error.problem}. Indent with spaces, and quote text that holds : or #."
        ) from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{name}, byte {error.position}: not text ({error.reason}). Save it as UTF-8.") from None
    document = Document(name)
    document.value = "" if root is None else document._build(root, ())
    return document
