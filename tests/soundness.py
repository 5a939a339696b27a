"""What must be true of any report's chapters."""

import re


def assert_sound(found):
    """No unformatted value, no empty section, and no reference to a label that is not there."""
    text = found.text()
    assert not re.findall(r".{0,30}(?:\bnan\b|\bNone\b(?! of)|\binf\b|np\.float).{0,30}", text)
    for blocks in found.chapters.values():
        parts = [own for own in map(str, blocks) if own.strip()]
        headings = [bool(re.fullmatch(r"## .*", part)) for part in parts]
        assert not any(first and then.startswith("#") for first, then in zip(headings, [*parts[1:], "#"], strict=True))
    labels = [block.label for block in found.blocks() if hasattr(block, "label")]
    assert len(labels) == len(set(labels))
    assert set(re.findall(r"@((?:fig|tbl)-[\w-]*\w)", text)) <= set(labels)
