"""The decision as a flow chart, with the study's own path marked."""

from sapkit.analysis.decision import Ground
from sapkit.present import terms
from sapkit.present.blocks import Figure
from sapkit.present.diagram import arrow, box, sheet, trim
from sapkit.present.style import BLUE, GREY, INK, ORANGE, RED
from sapkit.present.topics import needs
from sapkit.present.wording import points, when
from sapkit.study import Study

_COLOURS = {"supported": BLUE, "vetoed": ORANGE, "against": RED}


def _questions(study: Study) -> dict[Ground, str]:
    """The questions whose answer `yes` ends the decision, in order."""
    plan, rules = study.plan, study.plan.rules
    unmet = "Is a shakedown exit condition unmet, or was" if plan.shakedown else "Was"
    questions = {
        Ground.UNTESTED: f"{unmet} no confirmatory finding tested?",
        Ground.HARM: "Is a confirmatory finding significantly worse?",
    }
    if rules.failure_conditions:
        questions[Ground.FAILURE_CONDITION] = "Does a registered failure condition hold?"
    some = "Is no confirmatory finding" if rules.success == "any" else "Is any confirmatory finding not"
    questions[Ground.NO_SUCCESS] = f"{some} significant in favour?"
    if veto := rules.non_inferiority:
        questions[Ground.VETO] = f"Does {veto.endpoint} fail to clear the margin of {points(veto.margin)}?"
    if rules.guards and any(spec.binary for spec in plan.confirmatory):
        questions[Ground.LOST_CELLS] = "Is support lost if lost cells count as bad outcomes?"
    if rules.guards and len(plan.confirmatory) > 1:
        questions[Ground.HIDDEN_HARM] = "Would an untested confirmatory finding show harm?"
    return questions


@needs("confirmatory")
def flow_chart(study: Study) -> Figure:
    reached = (study.analysis.ground or Ground.UNTESTED) if study.analysis else -1
    drawing, axes = sheet()
    y, above = 0.0, None
    for ground, question in (*_questions(study).items(), (Ground.SUPPORTED, "")):
        colour, verdict = _COLOURS.get(ground.verdict, GREY), terms.verdict_name(ground.verdict)
        passed, here = ground <= reached, ground == reached
        if question:
            own = box(axes, 0.4, y, 3.7, question)
            end = box(axes, 4.8, y, 1.3, title=verdict, colour=colour, height=own.height, strong=here)
            arrow(axes, own.right, end.left, "yes", colour=INK if here else GREY, strong=here)
        else:
            own = box(axes, 1.6, y, 1.3, title=verdict, colour=colour, strong=here)
        if above:
            arrow(axes, above.bottom, own.top, "no", colour=INK if passed else GREY, strong=passed)
        y, above = own.bottom[1] + 0.2, own
    caption = "The decision." + when(study.analysis, " The heavy line is the path of these results under this plan.")
    return Figure(trim(drawing, y - 0.2), caption, "fig-decision")
