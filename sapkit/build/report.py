"""The steps of a build. Everything is made in a temporary folder, and moved into place only when it is whole."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sapkit.errors import InputError

if TYPE_CHECKING:
    from sapkit.build.chapters import Chapter
    from sapkit.study import PathName, Study

_MAX_KERNELS = 4
_DRY_RUN = "Dry run on one simulated study. These are not results."


@dataclass(frozen=True)
class Report:
    """A report that was built, and the study that it is of."""

    study: "Study"
    folder: Path

    @property
    def html(self) -> Path:
        return self.folder / "report.html"

    @property
    def pdf(self) -> Path:
        return self.folder / "report.pdf"


def build_report(
    study: "Study | Callable[[], Study]",
    folder: "PathName | None" = None,
    *,
    notebooks: "PathName | None" = None,
    brief: bool = False,
    progress: Callable[[str], None] = lambda line: None,
) -> Report:
    """Run the chapters on a study, and write its report to `folder` (`report`, `brief` or `dry-run`, beside the plan).

    Given a function that opens the study, the build calls it while its kernels start. `notebooks` is a folder of the
    user's own chapters, and `brief` keeps the summary alone. `progress` gets a line as each chapter ends, and any
    warnings from it. Raises `BuildError` if a chapter fails, and `InputError` rather than replace a user's file.
    """
    from sapkit.build.kernels import Kernels

    own = Path(notebooks) if notebooks else None
    with tempfile.TemporaryDirectory(prefix="sapkit-") as temporary:
        scratch = Path(temporary)
        staged, prepared = scratch / "report", scratch / "study.pickle"
        for name in ("figures", "notebooks"):
            (staged / name).mkdir(parents=True)
        kernels = Kernels(1 if brief else min(os.cpu_count() or 1, _MAX_KERNELS), scratch)
        with kernels.running(staged / "notebooks", prepared):
            # These imports take a second, which the kernels spend on their own.
            from sapkit.build.chapters import select_chapters
            from sapkit.build.execution import execute_chapters
            from sapkit.build.markup import Converter, take_warnings
            from sapkit.build.publishing import publish

            study = study() if callable(study) else study
            target = _target(study, folder, brief)
            if not own:
                _require_no_own_chapters(study, target)
            chapters = select_chapters(study, own, brief)
            parameters = _archive(study, staged)
            archived = [path.relative_to(staged) for path in staged.rglob("*") if path.is_file()]
            study.prepare(prepared, (parameters["plan"], parameters["data"], parameters["overrides"]))
            converter, texts = Converter(staged), dict[str, str]()

            def done(chapter: "Chapter") -> None:
                warnings = take_warnings(chapter)
                texts[chapter.name] = converter.convert(chapter)
                progress(f"[{len(texts):>2}/{len(chapters)}] {chapter.name}\n{warnings}".rstrip())

            execute_chapters(chapters, parameters, kernels, done)
        _write(study, "\n\n".join(texts[chapter.name] for chapter in chapters), converter.tools, own, brief, staged)
        publish(staged, target, _inputs(study, archived) + [chapter.path for chapter in chapters])
    return Report(study, target)


def _require_no_own_chapters(study: "Study", target: Path) -> None:
    """A report's own chapters come from outside its folder, so rebuilding it from there alone would drop them."""
    from sapkit.resources import NOTEBOOKS

    own = [path.stem for path in target.glob("notebooks/*.ipynb") if not (NOTEBOOKS / f"{path.stem}.py").exists()]
    if own and target.resolve() == study.plan.folder.resolve():
        raise InputError(
            f"{target}: it has your own chapter {own[0]!r}. Name its folder with --notebooks, or use another -o."
        )


def _target(study: "Study", folder: "PathName | None", brief: bool) -> Path:
    """Only a report's own copy of a plan may be built into its folder, since the archive marks that plan as a copy."""
    from sapkit.registry.archive import read_archive, require_no_plan

    plan, usual = study.plan, "dry-run" if study.dry_run else "brief" if brief else "report"
    target = plan.folder / usual if folder is None else Path(folder)
    require_no_plan(target)
    if target.resolve() == plan.folder.resolve() and not read_archive(plan.path):
        raise InputError(f"{target}: it holds a plan of your own. Give the report a folder to itself, with -o.")
    return target


def _archive(study: "Study", staged: Path) -> dict[str, str]:
    """Write what re-runs the study, and return the chapters' parameters, relative to the notebooks' folder."""
    study.archive(staged)
    overrides = staged / "overrides.txt"
    return {
        "plan": "../plan.yaml",
        "data": "../cells.csv" if (staged / "cells.csv").exists() else "",
        "overrides": overrides.read_text(encoding="utf-8").strip() if overrides.exists() else "",
    }


def _inputs(study: "Study", archived: list[Path]) -> list[Path]:
    """The files that the study was read from, and those beside its plan that the archive has a namesake of."""
    plan = study.plan
    beside = [plan.folder / name for name in [*map(str, archived), "cells.csv", "plan.lock.json"]] if plan.path else []
    return [*beside, *map(Path, study.table.files if study.table else ())]


def _write(study: "Study", markdown: str, tools: dict[str, str], own: Path | None, brief: bool, staged: Path) -> None:
    from sapkit.build.typesetting import Document, typeset
    from sapkit.present.blocks import one_line
    from sapkit.present.exports import extra_files
    from sapkit.resources import NOTEBOOKS

    plan = study.plan
    bibliographies = [
        NOTEBOOKS / "references.bib",
        *(sorted(own.glob("*.bib")) if own else ()),
        *(plan.folder / name for name in plan.bibliography),
    ]
    subtitle = "Statistical analysis plan" + " and results" * bool(study.table) + ", in brief" * brief
    mark = _DRY_RUN if study.dry_run else ""
    for name, text in (extra_files(study) | {"results.json": study.results.to_json()}).items():
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        (staged / name).write_text(text, encoding="utf-8", newline="")
    # Last, since the page links to the files that are there.
    typeset(Document(markdown, one_line(plan.title), subtitle, mark, brief, bibliographies, tools), staged)
