"""Results as plain text for the terminal, and as Markdown for a pull request."""

import pandas as pd

from sapkit.analyses.claims import words as claims
from sapkit.analyses.contract import words as contract
from sapkit.analyses.experiment import arm_tables, first_page, part_words, tables, task_table
from sapkit.analyses.experiment.explaining import mean_against_estimate
from sapkit.analyses.experiment.next_study import size_next_study
from sapkit.analyses.experiment.remarks import remarks
from sapkit.analyses.experiment.steps import to_lost_runs
from sapkit.analyses.experiment.tasks import task_register, to_tasks
from sapkit.analyses.judge import words as judge
from sapkit.analyses.judge.steps import correct_judge, to_labels
from sapkit.analyses.leaderboard import first_page as leaderboard
from sapkit.analyses.leaderboard.forecast import size_leaderboard, to_gaps
from sapkit.analyses.sensitivity.variations import vary_for_remarks
from sapkit.analyses.sizing import words as sizing
from sapkit.present import show
from sapkit.present.blocks import Block, Blocks, literal
from sapkit.present.terminal import markdown_of, text_of
from sapkit.present.text import one_line
from sapkit.study import Study
from sapkit.summary import answer
from sapkit.words.numbers import count, when

_MOST_MEANS = 4


def remarks_on(study: Study) -> pd.DataFrame:
    """The frame from `remarks`, for a study with findings."""
    assert study.analysis and study.cells and study.table
    plan, runs, findings, verdict = study.plan, study.cells, study.analysis.frame, study.analysis.verdicts
    lost = to_lost_runs(plan, runs if findings["holes_decide"].any() else pd.DataFrame(), "confirmatory")
    variations = vary_for_remarks(runs, findings)
    return remarks(plan, findings, verdict, variations, lost, task_register(plan, runs), study.table.alerts)


def _first_page(study: Study) -> list[Block | Blocks | None]:
    blocks: list[Block | Blocks | None] = [answer(study)]
    if standings := study.standings:
        ranking = leaderboard.as_text(study.plan, standings.ranks, standings.pairs)
    else:
        ranking = _leaderboard_forecast(study)
    if analysis := study.analysis:
        plan, findings, verdict = study.plan, analysis.frame, analysis.verdicts
        blocks += [first_page.table(plan, findings), first_page.also(remarks_on(study))]
        if plan.findings:
            blocks.append(first_page.to_settle_it(plan, verdict, size_next_study(plan, findings, study.arms)))
    blocks.insert(len(blocks) if study.plan.confirmatory else 1, ranking)
    blocks.append(claims.summary(study.claims))
    blocks.append(contract.question(study.plan))
    blocks.append(contract.summary(study.plan, study.contract, post_hoc=bool(study.results.post_hoc_verdict)))
    return [*blocks, sizing.summary(study.sizing)]


def _leaderboard_forecast(study: Study) -> Blocks:
    return leaderboard.ahead_of_the_runs(study.plan, size_leaderboard(study.plan, to_gaps(study.plan)))


def study_text(study: Study) -> str:
    """The first page, then every finding, each arm's figures and its lost runs."""
    plan, blocks = study.plan, _first_page(study)
    if study.analysis and not plan.only_ranks:
        findings = study.analysis.frame
        others = (finding for finding in study.analysis.findings if finding.role != "confirmatory")
        means = (mean_against_estimate(plan, finding) for finding in others)
        blocks += [
            tables.families(plan, findings),
            show.sentences(*list(filter(None, means))[:_MOST_MEANS]),
            part_words.tables(plan, findings, study.analysis.parts),
            arm_tables.details(plan, study.arms),
            tables.lost_runs(plan, findings),
        ]
    if study.cells and plan.references:
        labels = to_labels(plan, study.cells)
        blocks += [judge.progress(plan, labels), judge.three_ways(plan, correct_judge(plan, study.cells))]
        blocks.append(judge.agreement(plan, labels[labels["drawn"]].dropna(subset="label")))
    notes = [*(study.contract.notes if study.contract else ()), *(study.table.notes if study.table else ())]
    blocks.append(show.sentences(*map(literal, notes)))
    return f"{one_line(plan.title)}\n\n{text_of(blocks)}"


def study_markdown(study: Study) -> str:
    """The first page, and the tasks broken and fixed."""
    plan, blocks = study.plan, _first_page(study)
    if study.cells:
        blocks.append(task_table.changes(plan, to_tasks(plan, study.cells)))
        blocks.append(None if plan.findings or plan.only_ranks else arm_tables.details(plan, study.arms))
    return markdown_of(plan.title, blocks)


def check_text(study: Study, path: str) -> str:
    plan, found = study.plan, study.feasibility
    held = when(plan.findings, f": {count(len(plan.findings), 'finding')}, {len(plan.confirmatory)} confirmatory")
    lines = [f"{path} is valid{held}."]
    if study.sizing and (short := (~study.sizing.counts["powered"]).sum()):
        lines.append(f"The benchmark is too small for {count(short, 'registered difference')}.")
    lines += [
        f"{'Cannot succeed' if each.fatal else 'Out of reach'} ({each.key}). {each.message}" for each in found.obstacles
    ]
    lines += [f"Minimum. {text}" for text in found.minimums] + [f"Note. {text}" for text in found.tensions]
    return "\n\n".join(filter(None, ["\n".join(map(one_line, lines)), text_of([_leaderboard_forecast(study)])]))
