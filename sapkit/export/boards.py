"""Three Markdown boards for a paper's authors: claims, evidence and risks. sapkit owns one marked block in each."""

from os import PathLike
from pathlib import Path

from sapkit.analyses.claims import tables, words
from sapkit.analyses.claims.checklist import checklist
from sapkit.analyses.claims.multiplicity import correct_together
from sapkit.analyses.claims.sentences import for_the_paper
from sapkit.analyses.claims.standing import size_claims
from sapkit.analyses.experiment import arm_tables, first_page
from sapkit.analyses.experiment.tables import families
from sapkit.errors import InputError
from sapkit.export.markdown import markdown
from sapkit.export.terminal import remarks_on
from sapkit.present import show
from sapkit.present.blocks import Block, Blocks, Prose, literal
from sapkit.study import Study
from sapkit.words.numbers import when

BEGIN, END = "<!-- sapkit:begin -->", "<!-- sapkit:end -->"


def _blocks(study: Study) -> dict[str, str]:
    if not study.claims:
        return {}
    plan, findings, arms = study.plan, study.findings, study.arms
    claims, numbers, sizes = study.claims.claims, study.claims.numbers, size_claims(plan)
    together, sentences = correct_together(plan, findings), {}
    checks = checklist(plan, claims, numbers, together, findings, arms, study.registration)
    risks = [f"**{row.check}: not met.** {literal(row.detail)}" for row in checks.itertuples() if not row.met]
    if study.analysis:
        sentences = for_the_paper(plan, claims, findings, arms, study.analysis.verdicts)
        risks += [row.text for row in remarks_on(study).itertuples() if row.weighty]
    risks += first_page.obstacles(study.feasibility)
    written = (
        " ".join(filter(None, [f"**{literal(name)}.**", words.corrections(numbers, name), literal(sentence)]))
        for name, sentence in sentences.items()
    )
    cards = (
        f"**{literal(name)}.** "
        + literal(" ".join(f"{key}: {text}." for key, text in tables.card(plan, name, sizes).items()))
        for name in plan.claims
    )
    contents: dict[str, list[Block | Blocks | None]] = {
        "claim-board.md": [tables.overview(claims), show.sentences(*written)],
        "evidence-board.md": [show.sentences(*cards), arm_tables.details(plan, arms), families(plan, findings)],
        "risk-board.md": [
            show.sentences(*risks) or Prose("No check found a risk."),
            tables.multiplicity(plan, together),
            words.multiplicity(plan, together),
        ],
    }
    head = Prose("sapkit rewrites this block." + when(study.results.simulated, " **The results are simulated.**"))
    return {file: _marked(markdown(head, *blocks)) for file, blocks in contents.items()}


def _marked(text: str) -> str:
    """A claim may quote a marker, and must not end the block."""
    return "\n".join([BEGIN, "", text.replace("<!--", r"<\!--"), END])


def _new(file: str, block: str) -> str:
    return f"# {file.removesuffix('.md').replace('-', ' ').capitalize()}\n\n{block}\n"


def boards(study: Study) -> dict[str, str]:
    """Each board as a file of its own."""
    return {file: _new(file, block) for file, block in _blocks(study).items()}


def update_boards(study: Study, folder: str | PathLike[str]) -> None:
    """Replace sapkit's block in each board, or add it at the end. Every other byte stays as it is."""
    if not study.claims:
        raise InputError(f"{study.plan.path}: the plan has no `claims`, so there are no boards. Leave out --boards.")
    updated = {
        (path := (Path(folder) / file).resolve()): _merged(path, file, block) for file, block in _blocks(study).items()
    }
    for path, content in updated.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.sapkit")
        draft.write_bytes(content)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)


def _merged(path: Path, file: str, block: str) -> bytes:
    if not path.exists():
        return _new(file, block).encode()
    old, begin, end = path.read_bytes(), BEGIN.encode(), END.encode()
    if b"\0" in old:
        raise InputError(f"{path}: it is not UTF-8 text. Save it as UTF-8.")
    newline = b"\r\n" if b"\r\n" in old else b"\n"
    new = block.encode().replace(b"\n", newline)
    if begin not in old and end not in old:
        return old + newline * (2 - old.endswith(b"\n")) + new + newline
    if old.count(begin) != 1 or old.count(end) != 1 or old.index(end) < old.index(begin):
        raise InputError(f"{path}: sapkit's block needs one {BEGIN} and then one {END}. Mend or remove the markers.")
    return old[: old.index(begin)] + new + old[old.index(end) + len(end) :]
