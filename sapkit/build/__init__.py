"""From a study to its report: jupytext, papermill, nbconvert, pandoc and Typst."""

from sapkit.build.errors import BuildError
from sapkit.build.report import Report, build_report

__all__ = ["BuildError", "Report", "build_report"]
