"""How a build fails."""

from sapkit.errors import InputError


class BuildError(InputError):
    """A chapter failed to run or to be typeset. The previous report is as it was."""


class MissingFontError(InputError):
    """No font can print some of the report's text. All of the report is written but its PDF."""
