"""HELM's run folders: `per_instance_stats.json`, with the model and scenario in `run_spec.json` beside it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sapkit.readers.files import json_in
from sapkit.readers.harness.fields import expecting, number_at, text_at
from sapkit.readers.harness.logs import (
    Log,
    Run,
    Tokens,
    Total,
    counted,
    digest,
    likeliest_first,
    settings_of,
)
from sapkit.readers.request import Request

NAME = "HELM"
_MAIN = (
    "chain_of_thought_correctness",
    "final_number_exact_match",
    "math_equiv_chain_of_thought",
    "math_equiv",
    "ifeval_strict_accuracy",
    "omni_math_accuracy",
    "wildbench_score_rescaled",
    "safety_score",
    "exact_match_indicator",
    "f1_score",
    "quasi_exact_match",
    "exact_match",
)
"""A run does not record which metric its leaderboard leads with. These are the usual ones, most particular first."""
_BOOKKEEPING = re.compile(r"num_|finish_reason_|prompt_truncated|batch_size|inference_|training_|max_prob|logprob")
_NOT_SETTINGS = ("model", "max_eval_instances", "num_train_trials", "num_trials", "eval_splits", "random")


def fits(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and {"instance_id", "train_trial_index", "stats"} <= first.keys()


def read(path: Path, entries: list[dict[str, Any]], request: Request) -> list[Log]:
    """The instances of the test split, or else of the only other, as they were before any perturbation."""
    spec, stats, instances = (json_in(path.parent, name) for name in ("run_spec", "stats", "instances"))
    with expecting(path, NAME):
        splits: dict[str, dict[tuple[str, str], dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
        for entry in (entry for entry in entries if not entry.get("perturbation")):
            key = text_at(entry, "instance_id"), text_at(entry, "train_trial_index")
            for part, metric, mean in _means(entry["stats"]):
                splits[part][key][metric] = mean
        split = "test" if "test" in splits else min(splits, default="")
        contents = {each["id"]: digest(each["input"]) for each in instances or () if not each.get("perturbation")}
        runs = [_run(task, trial, values, contents) for (task, trial), values in splits[split].items()]
        adapter = (spec or {}).get("adapter_spec") or {}
        name = (spec or {}).get("name") or path.absolute().parent.name
        written = re.search(r"\bmodel=([^,]+)", name)
        model = text_at(adapter, "model", written[1] if written else name)
        ranked = likeliest_first(score for run in runs for score in run.scores)
        main = (_MAIN[0], "exact_match") if adapter.get("method", "").startswith("multiple_choice") else _MAIN
        ranked.sort(key=lambda score: main.index(score) if score in main else len(main))
        log = Log(path, NAME, "instance", name, model, runs, ranked, _scenario(spec or {}, name))
        settings = {key: value for key, value in adapter.items() if key not in _NOT_SETTINGS}
        log.settings, log.columns = settings_of(settings | {"seed": adapter.get("random")}), {"model": model}
        totals = _means([stat for stat in stats or () if not stat["name"].get("sub_split")])
        log.totals = {metric: Total(mean) for part, metric, mean in totals if part == split}
        others = sum(len(part) for other, part in splits.items() if other != split)
        log.notes = counted(f"only the split {split!r} is read, and instances of the others are left out", others)
        perturbed = {
            (each["instance_id"], digest(each["perturbation"])) for each in entries if each.get("perturbation")
        }
        log.notes += counted("perturbed copies of instances are left out", len(perturbed))
    return [log]


def _means(stats: list[dict[str, Any]]) -> Iterator[tuple[str, str, float]]:
    """The split, name and mean of each statistic that has a mean and is of no perturbation."""
    for stat in stats:
        if (mean := number_at(stat, "mean")) is not None and not stat["name"].get("perturbation"):
            yield text_at(stat["name"], "split", ""), text_at(stat["name"], "name"), mean


def _scenario(spec: dict[str, Any], name: str) -> str:
    """Such as `mmlu:subject=philosophy`: the run's name, less what is not the scenario's."""
    scenario, _, rest = name.partition(":")
    arguments = (spec.get("scenario_spec") or {}).get("args")
    parts = [part for part in rest.split(",") if part and not part.startswith(("model=", "model_deployment="))]
    if arguments is not None:
        values = set(map(str, arguments.values()))
        parts = [part for part in parts if part.partition("=")[0] in arguments or part.partition("=")[2] in values]
    return ":".join(filter(None, [re.sub(r"[,_-]?model=.*", "", scenario), ",".join(parts)]))


def _run(task: str, trial: str, values: dict[str, float], contents: dict[str, str]) -> Run:
    given = values.get("num_prompt_tokens")
    return Run(
        task=task,
        scores={name: value for name, value in values.items() if not _BOOKKEEPING.match(name)},
        seed=trial,
        tokens=Tokens() if given is None else Tokens(given, values.get("num_output_tokens"), 0, 0),
        content=contents.get(task, ""),
        columns={"duration_s": values.get("inference_runtime")},
    )
