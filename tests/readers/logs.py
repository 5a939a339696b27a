"""Simulated output of each harness, laid out as the release named in docs/results-files.md writes it."""

import json
import math

import pandas as pd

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


def write_helm(write, model, subject, outcomes, root="benchmark_output"):
    def stat(name, mean, split="test", **more):
        return {"name": {"name": name, "split": split} | more, "mean": mean}

    def entry(number, *stats, **more):
        return {"instance_id": f"id{number}", "train_trial_index": 0, "stats": stats} | more

    name, typos = f"mmlu:subject={subject},method=joint,model=org_{model}", {"perturbation": {"name": "typos"}}
    entries = [entry(n, stat("quasi_exact_match", 1), stat("exact_match", float(ok))) for n, ok in enumerate(outcomes)]
    entries += [entry(n, stat("num_prompt_tokens", 50), stat("num_output_tokens", 1)) for n in range(len(outcomes))]
    entries += [entry(0, stat("exact_match", 0, **typos), **typos), entry(99, stat("exact_match", 0, "valid"))]
    folder = f"{root}/runs/v1/{name.replace(':', '_')}"
    adapter = {"model": model, "method": "multiple_choice_joint"}
    write(f"{folder}/per_instance_stats.json", entries)
    write(
        f"{folder}/run_spec.json",
        {"name": name, "adapter_spec": adapter, "scenario_spec": {"args": {"subject": subject}}},
    )
    write(f"{folder}/stats.json", [stat("exact_match", sum(outcomes) / len(outcomes)), stat("exact_match", 0, "valid")])
    write(f"{folder}/scenario_state.json", {"request_states": []})


def details(outcomes, current):
    scores = [{"acc_norm": 1.0, "acc": float(passed)} for passed in outcomes]
    if not current:
        return pd.DataFrame(
            {"example": [f"SECRET {n}" for n in range(12)], "full_prompt": "x", "metrics": map(str, scores)}
        )
    documents = [{"id": str(n), "query": f"SECRET {n}", "choices": ["a", "b"], "gold_index": 0} for n in range(12)]
    return pd.DataFrame({"doc": documents, "metric": scores, "model_response": [{"text": ["SECRET"]}] * 12})


def write_lighteval(write, model, outcomes, task="arc:easy|25", current=True, metrics=("acc", "acc_norm"), root="out"):
    frame = details(outcomes, current).sample(frac=1, random_state=sum(outcomes))
    write(f"{root}/details/org/{model}/{DATE}/details_{task}_{DATE}.parquet", frame.to_parquet(index=False))
    declared = [{"metric_name": name} for name in metrics]
    summary = {
        "config_general": {"model_name": model},
        "results": {"arc:easy|25": {"acc": sum(outcomes) / 12, "acc_norm": 1.0}},
        "config_tasks": {"arc:easy|25": {"metrics": declared}} if current else {"arc:easy": {"metric": metrics}},
    }
    write(f"{root}/results/org/{model}/results_{DATE}.json", summary)
