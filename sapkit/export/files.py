"""The files that a report adds for a paper: its results tables in three formats, and the boards."""

from dataclasses import asdict

import pandas as pd

from sapkit.export.boards import boards
from sapkit.export.latex import latex
from sapkit.present import arms, findings
from sapkit.present.blocks import Table
from sapkit.readers.writing import csv_text
from sapkit.study import Study
from sapkit.words.numbers import when


def extra_files(study: Study) -> dict[str, str]:
    """By their names in the report folder. The CSV files are not rounded."""
    files = boards(study)
    mark = when(study.results.simulated, " The results are simulated.")
    if (table := arms.details(study)) and study.summaries:
        table.caption += mark
        frame = pd.DataFrame(map(asdict, study.summaries)).drop(columns=["pass_at", "pass_all"])
        files |= _formats("results", table, frame)
    if chosen := findings.of_role(study, None):
        rows = [{"Family": own.family} | row for own, row in zip(chosen, findings.rows(study, chosen), strict=True)]
        table = Table(rows, f"The findings. Each p is adjusted within its family.{mark}", "tbl-findings")
        files |= _formats("findings", table, pd.DataFrame(finding.to_dict() for finding in chosen))
    return files


def _formats(stem: str, table: Table, frame: pd.DataFrame) -> dict[str, str]:
    texts = {"tex": latex(table), "md": table.markdown() + "\n", "csv": csv_text(frame)}
    return {f"tables/{stem}.{suffix}": text for suffix, text in texts.items()}
