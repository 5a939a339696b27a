"""The box that opens a report of any kind: the answer, and how far it can be trusted."""

from sapkit.analyses.claims import words as claims
from sapkit.analyses.contract import words as contract
from sapkit.analyses.experiment import first_page
from sapkit.analyses.leaderboard import words as leaderboard
from sapkit.analyses.looks import words as looks
from sapkit.analyses.sizing import words as sizing
from sapkit.present.blocks import Callout, Tone, literal
from sapkit.registration.words import status
from sapkit.study import Study
from sapkit.words import terms
from sapkit.words.numbers import when

_TONES: dict[str, Tone] = {
    "supported": "good",
    "go": "good",
    "against": "bad",
    "stop": "bad",
    "none": "neutral",
    "continue": "neutral",
}
_PLAINLY = {
    "supported": "A clear result",
    "inconclusive": "No clear answer",
    "continue": "Not settled yet",
    "vetoed": "A gain, but a loss is not ruled out",
    "against": "The results count against it",
    "not_evaluable": "Cannot be judged",
    "go": "The work can go ahead",
    "stop": "The work should not go ahead",
}


def _title(verdict: str, scope: str | None) -> str:
    if verdict not in _PLAINLY:
        return f"Verdict: {terms.verdict_name(verdict)}"
    return f"{_PLAINLY[verdict]}{terms.SCOPES.get(scope or '', '')}. Verdict: {terms.verdict_name(verdict)}"


def answer(study: Study) -> Callout:
    """The verdict and its reason; or, without one, what kind of document this is.

    A recorded verdict stands. When the present results give another, the box says so first.
    """
    results, plan, analysis = study.results, study.plan, study.analysis
    tone = _TONES.get(results.verdict, "caution")
    simulated = when(
        results.simulated and (study.table or plan.sizing or results.verdict != "none"),
        "**The results are simulated.** They show how the plan works, and are not evidence.",
    )
    if results.post_hoc_verdict not in (None, results.verdict):
        now, recorded = (terms.verdict_name(str(verdict)) for verdict in (results.post_hoc_verdict, results.verdict))
        title, tone = f"These results give {now}, post hoc. The recorded verdict is {recorded}", "caution"
        body = f"*Now:* {literal(results.post_hoc_reason)} *As recorded:* {literal(results.reason)}"
    elif results.verdict != "none":
        title, body = _title(results.verdict, results.scope), literal(results.reason)
        body = when(results.post_hoc_verdict, "*As recorded:* ") + body
        body += f" {first_page.scope(plan, analysis.frame, results.scope)}" if analysis else ""
        if unsound := claims.unsound(study.claims):
            body = f"{body.rstrip()} But {unsound:,} of the paper's claims cannot stand as written."
            tone = "caution" if tone == "good" else tone
    elif study.standings:
        title, body = leaderboard.answer(plan, study.standings.ranks)
    elif study.contract:
        title, body = "No verdict yet", contract.waiting(study.contract.axes)
    elif study.table:
        title, body = "No verdict", f"{first_page.only_result(plan, study.arms)} {literal(results.reason)}".lstrip()
    elif plan.endpoints or plan.contract:
        title, body = "Analysis plan", "There are no results yet. This document says how they will be judged."
    else:
        assert study.sizing
        title, body, tone = sizing.answer(study.sizing)
    look = looks.summary(plan, study.course) if study.table else None
    return Callout(title, body.rstrip(), look.text if look else None, simulated, status(study), tone=tone)
