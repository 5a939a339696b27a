"""A bibliography as it may be sent. Reference managers add the paths of their owner's files, and private notes."""

import re
from pathlib import Path

from sapkit.errors import InputError

_PRIVATE = re.compile(
    r"file|pdf|local-url|bdsk-.*|mendeley-.*|owner|groups|keywords|abstract|annot(e|ation)|comments?(-.*)?|review",
    re.IGNORECASE,
)


def publishable_bibliography(path: Path) -> str:
    """The file's works, without its comments or any field that is its owner's alone. No reference list shows these."""
    import bibtexparser
    from bibtexparser import model

    kept = []
    for block in bibtexparser.parse_string(path.read_text("utf-8", errors="replace"), parse_stack=[]).blocks:
        if isinstance(block, model.ParsingFailedBlock):
            if not block.ignore_error_block:
                line = (block.start_line or 0) + 1
                raise InputError(f"{path}, line {line}: this entry is not valid BibTeX. Check its braces and commas.")
            block = block.ignore_error_block  # a repeated key or field, which pandoc allows
        if isinstance(block, model.Entry):
            fields = {field.key.split()[-1]: field.value for field in block.fields}  # a comment may precede the name
            lines = [f"  {name} = {value},\n" for name, value in fields.items() if not _PRIVATE.fullmatch(name)]
            kept.append(f"@{block.entry_type}{{{block.key},\n{''.join(lines)}}}\n")
        elif isinstance(block, model.String | model.Preamble):
            kept.append(f"{block.raw}\n")
    return "\n".join(kept)
