"""What every harness's reader returns, and what they share."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from sapkit.plan.directions import words_of
from sapkit.readers.vocabulary import outcome_rank

_SHOWN = re.compile(r"(?![~.]*/)(?!\w:[/\\])(?!.*(://|/.*/))[\w ./:+=,-]{1,40}")
"""A setting that may be part of an arm's name: short, and no prompt, path or address."""
_OPERATIONAL = re.compile(
    r"\b(url|uri|endpoint|host|port|headers?|(api|access|auth|hf|secret) (key|token|base)|secret|password|^token$|"
    r"batch|device|cache|retries|concurren(t|cy)|connections|parallel(ize)?|gpu memory|trust remote|verbose|debug|"
    r"log(s|ging)?|dir)\b"
)
"""Settings that say where and how fast a model ran, or hold a credential, and make no other arm."""


class Tokens(NamedTuple):
    """Four classes that do not overlap."""

    input_tokens: float | None = None
    output_tokens: float | None = None
    cache_creation_tokens: float | None = None
    cache_read_tokens: float | None = None


class Total(NamedTuple):
    """The harness's own figure for a score."""

    value: float
    method: str = ""
    """How the harness got it, as a clause, unless it is the mean."""


@dataclass(slots=True)
class Run:
    """One cell. It never holds a prompt, an answer or the text of an error."""

    task: str
    scores: Mapping[str, float]
    """By the harness's names. One that was not given is absent, or NaN."""
    seed: str | None = None
    status: Literal["completed", "budget", "fault"] = "completed"
    reason: str = ""
    """Which budget was spent, or what went wrong."""
    passed: bool | None = None
    """Whether the run succeeded, where that does not follow from its score."""
    judged: bool = False
    """The harness says of every run whether it passed, so a score between 0 and 1 leaves no doubt."""
    default: float | None = None
    """What stands for a score that was not given."""
    excluded: Collection[str] = ()
    """The scores that an operator took out."""
    tokens: Tokens = field(default_factory=Tokens)
    content: str = ""
    """A digest of the task, if the harness gives enough for one."""
    answer: str = ""
    """A digest of the task's right answer, which a change of prompt leaves alone."""
    id: str = ""
    alias: str = ""
    replaces: str = ""
    """The id or alias of the run that this one grades again."""
    columns: Mapping[str, Any] = field(default_factory=dict)


@dataclass
class Log:
    """The runs of one system, under one configuration, on one benchmark."""

    path: Path
    harness: str
    noun: str
    """What the harness calls a run."""
    name: str
    """The log, job or report, for the column `run`."""
    system: str
    """The model or agent. It is the arm's name, unless settings are needed to tell arms apart."""
    runs: list[Run]
    ranked: list[str]
    """The scores that may lead, with the harness's headline first."""
    benchmark: str = ""
    settings: dict[str, str] = field(default_factory=dict)
    """As `settings_of` gives them, with the most telling first."""
    variant: str = ""
    """The arguments of the benchmark, which may change its prompts or select its items."""
    totals: dict[str, Total] = field(default_factory=dict)
    id: str = ""
    """Shared by a log and those that retry it or score it again."""
    written: tuple[Any, ...] = ()
    """Of two logs, the later has the greater."""
    unfinished: bool = False
    columns: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """Each as the rest of a sentence that starts with the file's name."""
    warnings: list[str] = field(default_factory=list)
    """For the first page, each as the rest of a sentence that starts with the arm's name."""

    def labels(self) -> dict[str, Any]:
        """The columns that all its runs share."""
        shared = {"arm": self.system, "system": self.system, "run": self.name, "benchmark": self.benchmark}
        return shared | self.columns


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def shown(value: Any) -> str:
    """A setting's value for a name, with 3.0 as 3. A digest stands for what may be a prompt or a path."""
    text = re.sub(r"^(-?\d+)\.0$", r"\1", str(value))
    return text if _SHOWN.fullmatch(text) else f"#{digest(value)[:8]}"


def settings_of(values: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """A configuration under dotted keys, without what is unset or only operational."""
    settings: dict[str, str] = {}
    for key, value in values.items():
        if isinstance(value, dict):
            settings |= settings_of(value, f"{prefix}{key}.")
        elif value not in (None, "", []) and not _OPERATIONAL.search(words_of(str(key))):
            settings[f"{prefix}{key}"] = shown(value)
    return settings


def likeliest_first(scores: Iterable[str]) -> list[str]:
    """For a harness that has no headline. The order does not depend on the file's."""
    return sorted(set(scores), key=lambda name: (outcome_rank(name), name))


def asked_for(names: Collection[str], prefix: str, values: Any) -> dict[str, Any]:
    """An item's own fields may hold its prompt, so only those that the plan names are read."""
    keys = values if isinstance(values, dict) else ()
    return {f"{prefix}.{key}": values[key] for key in keys if f"{prefix}.{key}" in names}


def counted(sentence: str, count: int) -> list[str]:
    """A sentence with its count, if there is anything to say."""
    return [f"{sentence} ({count:,} in all)."] if count else []
