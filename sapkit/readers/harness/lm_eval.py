"""lm-evaluation-harness's samples: a line for each document and filter, with the model named in a file beside them."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from sapkit.errors import InputError
from sapkit.readers.files import parse_json, read_bytes
from sapkit.readers.harness.runs import ITEM_HASH, Run, asked_for, expecting, sheet_of
from sapkit.readers.sheet import Sheet

NAME = "lm-evaluation-harness"


def fits(record: Any) -> bool:
    return isinstance(record, dict) and {"doc_id", "filter", "metrics"} <= record.keys()


def is_summary(value: Any) -> bool:
    return isinstance(value, dict) and {"results", "n-shot"} <= value.keys()


def read_samples(path: Path, records: Sequence[dict[str, Any]], names: Collection[str]) -> Sheet:
    """One run for each document, with a column for each metric and filter."""
    parts = re.fullmatch(r"samples_(.+)_(\d{4}-[^_]+)", path.stem)
    if not parts:
        raise InputError(f"{path}: its name no longer says which task and run it is. Name it samples_TASK_DATE.jsonl.")
    benchmark, date = parts.groups()
    beside = path.with_name(f"results_{date}.json")
    with expecting(beside, NAME):
        summary = parse_json(read_bytes(beside), beside) if beside.exists() else {}
        model = summary.get("model_name") or path.absolute().parent.name
        seed = (summary.get("config") or {}).get("random_seed")
    with expecting(path, NAME):
        documents: dict[Any, dict[str, Any]] = {}
        for record in records:
            own = {ITEM_HASH: record.get("doc_hash")} | asked_for(names, "doc", record.get("doc"))
            columns = documents.setdefault(record["doc_id"], {"benchmark": benchmark, "run": date} | own)
            for metric in record["metrics"]:
                name = f"score.{metric}" + f".{record['filter']}" * (record["filter"] != "none")
                if name in columns:
                    raise ValueError(f"document {record['doc_id']} has {metric!r} twice under one filter")
                if isinstance(
                    record[metric], int | float
                ):  # a corpus metric, such as BLEU, has no value for one document
                    columns[name] = float(record[metric])
    scores = list(
        dict.fromkeys(name for columns in documents.values() for name in columns if name.startswith("score."))
    )
    if not scores:
        raise InputError(f"{path}: no metric has a number for each document. Use a task with a metric such as acc.")
    notes = [f"`score` and `success` come from the first metric and filter, {scores[0]!r}."] * (len(scores) > 1)
    notes += [f"the arm is the folder's name, since {beside.name} is not there to name the model."] * (not summary)
    runs = [Run(model, f"{benchmark}/{id_}", more.get(scores[0]), seed, more=more) for id_, more in documents.items()]
    return sheet_of(path, NAME, "document", runs, notes)
