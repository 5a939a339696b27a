"""Which logs are one arm. Settings tell arms apart, and seeds tell repeats apart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from sapkit.errors import listed
from sapkit.plan.directions import words_of
from sapkit.plan.layout import fields_of
from sapkit.readers.harness.logs import Log
from sapkit.readers.patterns import from_path
from sapkit.readers.request import Request


def planned_arm(log: Log, request: Request) -> str:
    """The arm as the plan will read it: from the file's name, or from the column that it names."""
    column, pattern = request.column_for("arm"), request.layout.file_name or ""
    if column in fields_of(pattern):
        return from_path(pattern, log.path)[column]
    return str(log.labels().get(column, log.system))


def planned_level(log: Log, request: Request) -> str:
    """The log's level of the plan's second factor, or a blank."""
    return str(log.labels().get(request.column_for("factor")) or "")


def is_seed(setting: str) -> bool:
    return "seed" in words_of(setting.rpartition(".")[2]).split()


def name_arms(logs: Sequence[Log], request: Request) -> list[str]:
    """Add to a system's name the settings under which it met one task in several ways. Returns `planned_arm`s."""
    for group in grouped(logs, lambda log: log.system):
        keys = _telling(_rivals(group), lambda key: not is_seed(key))
        for log in group:
            short = [key.rpartition(".")[2] for key in keys]
            names = [key if short.count(name) > 1 else name for key, name in zip(keys, short, strict=True)]
            pairs = zip(names, map(log.settings.get, keys), strict=True)
            settings = ", ".join(f"{name}={value}" for name, value in pairs if value is not None)
            if settings:
                log.columns |= {"arm": f"{log.system} [{settings}]", "settings": settings}
    return [planned_arm(log, request) for log in logs]


def number_seeds(logs: Sequence[Log], arms: Sequence[str]) -> None:
    """Where logs of an arm differ in a seed that their runs' labels do not show, put it in the labels of every log."""
    arm_of = dict(zip(map(id, logs), arms, strict=True))
    rivals = [rival for group in grouped(logs, lambda log: arm_of[id(log)]) for rival in _rivals(group, by_seed=True)]
    if not (keys := _telling(rivals, is_seed)):
        return
    repeated = any(len({run.task for run in log.runs}) < len(log.runs) for log in logs)
    for log in logs:
        seed, counts = "-".join(log.settings.get(key, "none") for key in keys), Counter[str]()
        for run in log.runs:
            counts[run.task] += 1
            run.seed = f"{seed}/{run.seed or counts[run.task]}" if repeated else seed


def pooling(logs: Sequence[tuple[str, Log]], request: Request) -> tuple[list[str], list[str]]:
    """Notes on arms that take several logs as repeats, and alerts on those that still pool what differs."""
    notes, alerts = [], []
    by_arm = defaultdict(list)
    for arm, log in logs:
        by_arm[arm, planned_level(log, request)].append(log)
    for (arm, _), group in by_arm.items():
        keys = _telling(grouped(group, lambda log: log.benchmark), lambda key: not is_seed(key))
        differences = ["system"] * (len({log.system for log in group}) > 1) + keys
        if differences:
            alerts.append(f"The arm {arm!r} pools runs that differ in {listed(differences, 4)}.")
        elif rivals := _rivals([log for log in group if log.runs[0].seed is None]):
            names = dict.fromkeys(log.name for rival in rivals for log in rival)
            notes.append(f"The arm {arm!r} has the same tasks in {listed(names, 4)}, which are taken as repeats.")
    return notes, alerts


def grouped(logs: Iterable[Log], key: Callable[[Log], Hashable]) -> list[list[Log]]:
    groups = defaultdict(list)
    for log in logs:
        groups[key(log)].append(log)
    return list(groups.values())


def _rivals(logs: Sequence[Log], by_seed: bool = False) -> list[list[Log]]:
    """Each set of logs that have a task in common, or a task and a seed."""
    having: dict[Hashable, dict[int, None]] = defaultdict(dict)
    for index, log in enumerate(logs if len(logs) > 1 else ()):
        for run in log.runs:
            having[log.benchmark, run.task, by_seed and run.seed][index] = None
    return [[logs[index] for index in rival] for rival in dict.fromkeys(map(tuple, having.values())) if len(rival) > 1]


def _telling(groups: Sequence[Sequence[Log]], counts: Callable[[str], bool]) -> list[str]:
    """The fewest settings, taken in order, that tell apart whatever differs within each group."""
    order: dict[str, int] = {}
    for log in (log for group in groups for log in group):
        order |= {key: min(place, order.get(key, place)) for place, key in enumerate(log.settings)}
    keys: list[str] = []

    def variety(names: Sequence[str]) -> int:
        return sum(len({tuple(map(log.settings.get, names)) for log in group}) for group in groups)

    for key in sorted(filter(counts, order), key=lambda key: (order[key], key)):
        if variety([*keys, key]) > variety(keys):
            keys.append(key)
    return keys
