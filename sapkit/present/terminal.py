"""Results as plain text."""

import shutil
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

from sapkit.plan import Plan
from sapkit.present import arms, chances, claims, findings, verdict
from sapkit.present.blocks import Block, Blocks, Callout, Figure, Prose, Table, bullets, literal, one_line, unmarked
from sapkit.present.wording import count, when
from sapkit.study import Study

if TYPE_CHECKING:
    from sapkit.power.simulation import Simulation


def _paragraphs(markdown: str) -> str:
    width = min(shutil.get_terminal_size().columns, 110)
    return "\n".join(
        textwrap.fill(
            line,
            width,
            subsequent_indent=when(line.startswith("- "), "  "),
            break_long_words=False,
            break_on_hyphens=False,
        )
        for line in unmarked(markdown).splitlines()
    )


def _grid(table: Table) -> str:
    rows = [
        [cell if isinstance(cell, str) else unmarked(cell.text) for cell in row] for row in (table.header, *table.rows)
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            cell.rjust(w) if right else cell.ljust(w) for cell, w, right in zip(row, widths, table.numeric, strict=True)
        )
        for row in rows
    ]
    return "\n".join([_paragraphs(table.caption), *(f"  {line.rstrip()}" for line in lines)])


def text_of(blocks: Iterable[Block | Blocks | None]) -> str:
    parts = []
    for block in Blocks(*blocks):
        if isinstance(block, Table):
            parts.append(_grid(block))
        elif isinstance(block, Callout):
            parts.append(_paragraphs(f"{block.title}\n{block.text}".replace("\n\n", "\n")))
        elif not isinstance(block, Figure):
            parts.append(_paragraphs(block.markdown()))
    return "\n\n".join(parts)


def study_text(study: Study) -> str:
    blocks: list[Block | Blocks | None] = [verdict.box(study), verdict.findings(study), verdict.qualifications(study)]
    blocks += [claims.summary(study), findings.tables(study), arms.details(study) if not study.plan.findings else None]
    blocks.append(Prose(bullets(map(literal, study.table.notes))) if study.table and study.table.notes else None)
    if study.plan.contract or study.plan.sizing:
        from sapkit.present import contract, sizing

        blocks += [contract.summary(study), sizing.summary(study)]
    return f"{one_line(study.plan.title)}\n\n{text_of(blocks)}"


def check_text(study: Study, path: str) -> str:
    plan, found = study.plan, study.feasibility
    held = when(plan.findings, f": {count(len(plan.findings), 'finding')}, {len(plan.confirmatory)} confirmatory")
    lines = [f"{path} is valid{held}."]
    if study.sizing and (short := sum(not row.binding.powered for row in study.sizing.deltas)):
        lines.append(f"The benchmark is too small for {count(short, 'registered difference')}.")
    lines += [
        f"{'Cannot succeed' if own.fatal else 'Out of reach'} ({own.key}). {own.message}" for own in found.obstacles
    ]
    lines += [f"Minimum. {text}" for text in found.minimums] + [f"Note. {text}" for text in found.tensions]
    return "\n".join(map(one_line, lines))


def simulation_text(plan: Plan, simulation: "Simulation") -> str:
    blocks = [
        chances.scenarios(plan, simulation),
        chances.verdicts(plan, simulation),
        chances.findings(plan, simulation),
    ]
    return text_of([*blocks, chances.grid(simulation), chances.advice(plan, simulation)])
