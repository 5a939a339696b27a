"""The `notes` block: the author's own paragraphs, at named places in the report."""

from sapkit.plan.base import Block


class Notes(Block):
    """Plain text, which is printed as it is written. A blank line starts a new paragraph."""

    background: str | None = None
    """Why the study was made. It follows the Summary."""
    discussion: str | None = None
    """What the results mean. It and the next two make the Discussion chapter."""
    threats: str | None = None
    """What could make the conclusion wrong."""
    limits: str | None = None
    """What the study does not cover."""
