"""The files that a report adds for a paper: its tables in three formats, and the boards."""

import pandas as pd

from sapkit.analyses.leaderboard import tables as board
from sapkit.analyses.leaderboard.scores import to_part_scores, to_task_scores
from sapkit.export import tables
from sapkit.export.boards import boards
from sapkit.export.latex import latex
from sapkit.export.markdown import markdown
from sapkit.export.paper import paper_latex, paper_table
from sapkit.present.blocks import Table
from sapkit.readers.writing import csv_text
from sapkit.study import Study
from sapkit.words.numbers import when


def extra_files(study: Study) -> dict[str, str]:
    """By their names in the report folder. The CSV files are not rounded."""
    files = boards(study)
    if not (study.analysis and study.cells) or study.arms.empty:
        return files
    plan, findings, arms, remark = study.plan, study.analysis.frame, study.arms, simulated_remark(study)

    def add(stem: str, data: pd.DataFrame, *shown: Table) -> None:
        for table in shown:
            table.caption += remark
        texts = {"csv": csv_text(data)} | ({"tex": latex(*shown), "md": markdown(*shown)} if shown else {})
        files.update({f"tables/{stem}.{suffix}": text for suffix, text in texts.items() if len(data)})

    if standings := study.standings:
        ranks, task_scores = standings.ranks, to_task_scores(plan, study.cells)
        shown = [build(plan, ranks, None) for build in (board.ranking, board.summaries, board.pass_rates)]
        shown.append(board.by_part(plan, to_part_scores(plan, study.cells), None))
        add("leaderboard", ranks.drop(columns=["pass_at", "pass_all"]), *filter(None, shown))
        files["tables/leaderboard-pairs.csv"] = csv_text(standings.pairs)
        files["tables/leaderboard-tasks.csv"] = csv_text(
            board.wide(task_scores, ranks).reset_index(allow_duplicates=True)
        )
    if plan.only_ranks:
        return files
    main, by_task = paper_table(plan, findings, arms), tables.to_task_means(study.cells)
    add("main", main.data, main)
    files["tables/main.tex"] = paper_latex(plan, findings, arms, remark=remark)
    add("results", arms.drop(columns=["pass_at", "pass_all"]), tables.results(plan, arms))
    add("findings", findings, *tables.findings(plan, findings))
    add("tasks", by_task.reset_index(allow_duplicates=True), *tables.tasks(plan, by_task))
    return files


def simulated_remark(study: Study) -> str:
    """What ends the caption of a table that leaves the report."""
    return when(study.results.simulated, " The results are simulated.")
