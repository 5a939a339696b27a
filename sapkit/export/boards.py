"""Three Markdown boards for a paper's authors: claims, evidence and risks. sapkit owns one marked block in each."""

from os import PathLike
from pathlib import Path

from sapkit.analyses.claims.checklist import checklist
from sapkit.errors import InputError
from sapkit.present import arms, claims, findings, paper
from sapkit.present.blocks import Blocks, Prose, bullets, literal
from sapkit.present.caveats import caveats
from sapkit.present.verdict import obstacles
from sapkit.study import Study
from sapkit.words.numbers import when

BEGIN, END = "<!-- sapkit:begin -->", "<!-- sapkit:end -->"


def _blocks(study: Study) -> dict[str, str]:
    if not study.claims:
        return {}
    assessed = study.claims.claims
    written = [f"**{literal(own.name)}.** {literal(paper.sentence(study, own))}" for own in assessed if own.standing]
    cards = [
        f"**{literal(own.name)}.** "
        + " ".join(literal(f"{key}: {text}.") for key, text in claims.card(study, own).items())
        for own in assessed
    ]
    risks = [f"**{own.question}: not met.** {literal(own.detail)}" for own in checklist(study) if not own.met]
    risks += caveats(study) + obstacles(study)
    contents = {
        "claim-board.md": Blocks(claims.overview(study), Prose(bullets(written))),
        "evidence-board.md": Blocks(Prose(bullets(cards)), arms.details(study), findings.tables(study)),
        "risk-board.md": Blocks(Prose(bullets(risks) or "No check found a risk."), claims.multiplicity(study)),
    }
    head = "sapkit rewrites this block." + when(study.results.simulated, " **The results are simulated.**")
    return {
        file: "\n\n".join(filter(None, [BEGIN, head, *(block.markdown() for block in blocks), END]))
        for file, blocks in contents.items()
    }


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
