"""How a build fails."""

from sapkit.errors import InputError


class BuildError(InputError):
    """A chapter failed to run or to be typeset. The previous report is as it was."""
