"""Simulated output of each harness, laid out as the release named in docs/results-files.md writes it."""

import json
import math

DATE = "2026-01-01T10-00-00.5"


def passes(count, of=12):
    return [index < count for index in range(of)]


def scored(value, **more):
    return {"scores": {"match": {"value": value}}} | more


def graded(outcomes, **more):
    return [scored("C" if passed else "I", **more) for passed in outcomes]


def inspect_log(*samples, model="openai/m", version="0.3.260", status="success", results=None, **spec):
    return {
        "status": status,
        "eval": {"model": model, "task": "bench", "packages": {"inspect_ai": version}} | spec,
        "results": results,
        "samples": [{"id": index, "epoch": 1} | sample for index, sample in enumerate(samples)],
    }


def accuracy(value, name="match", **more):
    return {"scores": [{"name": name, "scorer": name, "metrics": {"accuracy": {"value": value}}} | more]}


def trial(task, reward=None, raised=None, agent="agent", **more):
    rewards = reward if isinstance(reward, dict) else {"reward": reward}
    return {
        "task_name": task,
        "trial_name": f"{task}__x",
        "agent_info": {"name": agent, "model_info": {"name": "m"}},
        "verifier_result": None if reward is None else {"rewards": rewards},
        "exception_info": raised and {"exception_type": raised, "exception_message": "SECRET"},
    } | more


def trials(outcomes, agent="agent", **more):
    return [trial(f"t{index}", float(passed), agent=agent, **more) for index, passed in enumerate(outcomes)]


def write_job(write, folder, results):
    for number, result in enumerate(results):
        write(f"{folder}/trial{number}/result.json", result)


def write_lm_eval(write, folder, tasks, model=None, date=DATE, stem="results", totals=None, **config):
    """`tasks` is `{TASK: {METRIC: [a value for each document]}}`."""
    for task, metrics in tasks.items():
        lines = [
            {"doc_id": index, "doc": "SECRET", "filter": "none", "metrics": list(metrics), "doc_hash": f"{task}{index}"}
            | dict(zip(metrics, values, strict=True))
            for index, values in enumerate(zip(*metrics.values(), strict=True))
        ]
        write(f"{folder}/samples_{task}_{date}.jsonl", "\n".join(map(json.dumps, lines)))
    summary = {"results": totals or {}, "n-shot": {}, "model_name": model or folder.rpartition("/")[2]}
    write(f"{folder}/{stem}_{date}.json", summary | {"config": {"random_seed": 0} | config})


def bits_per_byte(documents):
    return -sum(likelihood for likelihood, _ in documents) / sum(size for _, size in documents) / math.log(2)


def swebench_report(**counts):
    """Consecutive instances for each list, as in `resolved=3, error=1`."""
    report, start = {"resolved_ids": [], "unresolved_ids": []}, 0
    for key, count in counts.items():
        report[f"{key}_ids"], start = [f"lib-{index}" for index in range(start, start + count)], start + count
    return report | {"total_instances": start}


def promptfoo_results(provider, outcomes, prompt="p", place=0, **more):
    return [
        {
            "provider": {"id": provider, "label": ""},
            "prompt": {"raw": "SECRET", "label": prompt},
            "promptIdx": place,
            "testIdx": index,
            "vars": {"topic": f"SECRET {index}"},
            "success": passed,
            "score": float(passed),
        }
        | more
        for index, passed in enumerate(outcomes)
    ]
