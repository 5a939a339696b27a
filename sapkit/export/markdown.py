"""Blocks as a Markdown file that a person can paste from and edit."""

from sapkit.present.blocks import Block, Blocks
from sapkit.present.terminal import tidy


def markdown(*blocks: Block | Blocks | None) -> str:
    return tidy("\n\n".join(block.markdown() for block in Blocks(*blocks))) + "\n"
