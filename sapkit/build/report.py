"""The steps of a build. Everything is made in a temporary folder, and moved into place only when it is whole."""

import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from sapkit.build.errors import MissingFontError
from sapkit.build.workshop import Workshop, open_workshop
from sapkit.errors import InputError

if TYPE_CHECKING:
    from sapkit.build.chapters import Chapter
    from sapkit.study import PathName, Study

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
    pdf_figures: bool = False,
    progress: Callable[[str], None] = lambda line: None,
) -> Report:
    """Run the chapters on a study, and write its report to `folder` (`report`, `brief` or `dry-run`, beside the plan).

    Given a function that opens the study, the build calls it while its kernels start. `notebooks` is a folder of the
    user's own chapters, and `brief` keeps the summary alone. `pdf_figures` writes every figure, and not only the
    summary's, as a PDF for a paper's column. `progress` gets a line as each chapter ends, and any warnings from it.
    Raises `BuildError` if a chapter fails, and `InputError` rather than replace a user's file or lose the folder's
    results or record.
    """
    with open_workshop(brief=brief) as workshop:
        return build_in(
            workshop, study, folder, notebooks=notebooks, brief=brief, pdf_figures=pdf_figures, progress=progress
        )


def build_in(
    workshop: Workshop,
    study: "Study | Callable[[], Study]",
    folder: "PathName | None",
    *,
    notebooks: "PathName | None",
    brief: bool,
    pdf_figures: bool,
    progress: Callable[[str], None],
) -> Report:
    """`build_report`, in a workshop that is already open."""
    # These imports take a second, which the kernels spend on their own.
    from sapkit.build.chapters import select_chapters
    from sapkit.build.execution import run_or_recall
    from sapkit.build.keeping import require_nothing_lost
    from sapkit.build.publishing import publish
    from sapkit.build.shipping import write_bibliography, write_notebooks
    from sapkit.present.works import read_works

    staged, authors = workshop.staged, Path(notebooks) if notebooks else None
    study = study() if callable(study) else study
    target = _target(study, folder, brief)
    if not authors:
        _require_no_own_chapters(study, target)
    sent = _archive(study, staged, target)
    archived = [path.relative_to(staged) for path in staged.rglob("*") if path.is_file()]
    require_nothing_lost(staged, target)
    chapters = select_chapters(sent, authors, brief)
    chapters = [replace(each, for_paper=pdf_figures or each.name.endswith("-summary")) for each in chapters]
    parameters = _parameters(staged, staged)
    sent.prepare(workshop.prepared, (parameters["plan"], parameters["data"], parameters["overrides"]))
    bibliographies = _bibliographies(sent, authors)
    write_bibliography(read_works(bibliographies[1:]).values(), staged / "notebooks")
    with run_or_recall(chapters, parameters, workshop, _identity(sent, staged, archived)) as ended:
        _write_results(sent, staged)  # while the kernels work
        chapters, markdown, tools = _convert(chapters, ended, staged, progress)
    write_notebooks(chapters, read_works(bibliographies), staged / "notebooks")
    inputs = _inputs(study, archived) + [chapter.path for chapter in chapters]
    try:
        _typeset(sent, markdown, tools, bibliographies, brief, staged)
    except MissingFontError:
        publish(staged, target, inputs)
        raise
    publish(staged, target, inputs)
    return Report(study, target)


def _convert(
    chapters: list["Chapter"], ended: Iterable["Chapter"], staged: Path, progress: Callable[[str], None]
) -> tuple[list["Chapter"], str, dict[str, str]]:
    """Take each chapter as it ends. Returns them in reading order, their Markdown, and their interactive tables."""
    from sapkit.build.markup import Converter
    from sapkit.build.paper_figures import write_paper_figures
    from sapkit.build.reported import copy_images, labels_in, remove_tagged_outputs, yield_labels
    from sapkit.build.shipping import point_at_folder, take_private_outputs

    converter, taken, done = Converter(staged), labels_in(chapters), {}
    for chapter in ended:
        remove_tagged_outputs(chapter)
        warnings = take_private_outputs(chapter, staged)
        point_at_folder(chapter, _parameters(staged, Path("..")))
        copy_images(chapter, staged)
        shown = yield_labels(chapter, taken)
        done[chapter.name] = chapter, converter.convert(shown)
        write_paper_figures(shown, staged)
        progress(f"[{len(done):>2}/{len(chapters)}] {chapter.name}\n{warnings}".rstrip())
    executed, texts = zip(*(done[chapter.name] for chapter in chapters), strict=True)
    return list(executed), "\n\n".join(texts), converter.tools


def _identity(study: "Study", staged: Path, archived: list[Path]) -> Callable[[], str]:
    """Gives a digest of all that a built-in chapter can read."""
    from sapkit.caching import digest_of

    return lambda: digest_of(study.registration.to_dict(), *((staged / name).read_bytes() for name in sorted(archived)))


def _require_no_own_chapters(study: "Study", target: Path) -> None:
    """A report's own chapters come from outside its folder, so rebuilding it from there alone would drop them."""
    from sapkit.resources import NOTEBOOKS

    added = [path.stem for path in target.glob("notebooks/*.ipynb") if not (NOTEBOOKS / f"{path.stem}.py").exists()]
    if added and target.resolve() == study.plan.folder.resolve():
        raise InputError(
            f"{target}: it has your own chapter {added[0]!r}. Name its folder with --notebooks, or use another -o."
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


def _archive(study: "Study", staged: Path, target: Path) -> "Study":
    """Write what re-runs the study, and return the study as that copy gives it.

    The report is made from the copy, so it can show nothing that the folder may not hold, and its notebooks show the
    same when they are run again. Only the registration is the original's, whose control files were checked.
    """
    from sapkit.study import open_study

    registration = study.results.registration  # a fault in the results is named by its place in the user's own files
    study.archive(staged)
    if _is_the_folders(study, target):  # an earlier release wrote these differently, and they are this build's inputs
        for path in [path for path in staged.rglob("*") if (target / path.relative_to(staged)).is_file()]:
            shutil.copyfile(target / path.relative_to(staged), path)
    sent = open_study(**_parameters(staged, staged))
    sent.registration = registration
    return sent


def _is_the_folders(study: "Study", target: Path) -> bool:
    """Whether this is the study that the target folder holds, with no other overrides or results."""
    from sapkit.registry.archive import CELLS, carried_overrides

    if not (study.inspection.archive and target.resolve() == study.plan.folder.resolve()):
        return False
    same_cells = not study.table or [Path(file).resolve() for file in study.table.files] == [(target / CELLS).resolve()]
    return same_cells and list(study.plan.overrides) == carried_overrides(target)


def _parameters(staged: Path, seen_as: Path) -> dict[str, str]:
    """The chapters' parameters, for one to whom the staged folder is at the path `seen_as`."""
    return {
        "plan": (seen_as / "plan.yaml").as_posix(),
        "data": (seen_as / "cells.csv").as_posix() if (staged / "cells.csv").exists() else "",
        "overrides": (staged / "overrides.txt").read_text(encoding="utf-8").strip(),
    }


def _bibliographies(study: "Study", authors: Path | None) -> list[Path]:
    """sapkit's own comes first."""
    from sapkit.resources import NOTEBOOKS

    return [
        NOTEBOOKS / "references.bib",
        *(sorted(authors.glob("*.bib")) if authors else ()),
        *(study.plan.folder / name for name in study.plan.bibliography),
    ]


def _inputs(study: "Study", archived: list[Path]) -> list[Path]:
    """The files that the study was read from, and those beside its plan that the archive has a namesake of."""
    plan = study.plan
    beside = [plan.folder / name for name in [*map(str, archived), "cells.csv", "plan.lock.json"]] if plan.path else []
    return [*beside, *map(Path, study.table.files if study.table else ())]


def _write_results(study: "Study", staged: Path) -> None:
    from sapkit.export.files import extra_files

    for name, text in (extra_files(study) | {"results.json": study.results.to_json()}).items():
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        (staged / name).write_text(text, encoding="utf-8", newline="")


def _typeset(
    study: "Study", markdown: str, tools: dict[str, str], bibliographies: list[Path], brief: bool, staged: Path
) -> None:
    from sapkit.build.typesetting import Document, typeset
    from sapkit.present.text import one_line

    plan = study.plan
    subtitle = "Statistical analysis plan" + " and results" * bool(study.table) + ", in brief" * brief
    mark = _DRY_RUN if study.dry_run else ""
    typeset(Document(markdown, one_line(plan.title), subtitle, mark, brief, bibliographies, tools), staged)
