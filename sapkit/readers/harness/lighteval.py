"""lighteval's details: a Parquet file for each task, with the model and the totals in a file of results."""

import ast
import glob
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from sapkit.errors import InputError
from sapkit.readers.files import LM_EVAL_DATE, json_files, read_json
from sapkit.readers.harness.fields import expecting, numbers_in, text_at
from sapkit.readers.harness.logs import Log, Run, Total, digest, likeliest_first, settings_of
from sapkit.readers.request import Request

if TYPE_CHECKING:
    from pyarrow.parquet import ParquetFile

NAME = "lighteval"
_LAYOUTS = (("doc", "metric", "model_response"), ("example", "metrics", "full_prompt"))
"""The columns of the item, of its scores, and one more to know the file by: now, and in earlier releases."""


def fits(value: Any) -> bool:
    return isinstance(value, dict) and {"config_general", "results"} <= value.keys()


def read(path: Path, summary: dict[str, Any], request: Request) -> list[Log]:
    """A file of totals is read with its details, so it adds nothing where they are among the files."""
    return []


def is_details(schema: pa.Schema) -> bool:
    return any(set(layout) <= set(schema.names) for layout in _LAYOUTS)


def read_details(path: Path, file: "ParquetFile") -> list[Log]:
    parts = re.fullmatch(rf"details_(.+?)(?:(?:\||__)(\d+))?_({LM_EVAL_DATE})", path.stem)
    if not parts:
        raise InputError(
            f"{path}: its name no longer says which task and run it is. Name it details_TASK_DATE.parquet."
        )
    benchmark, shots, date = parts[1].replace("__", ":"), parts[2], parts[3]
    folder, summary = _model_and_results(path, date)
    with expecting(path, NAME):
        current = "doc" in file.schema_arrow.names
        columns = ["doc.id", "doc.query", "doc.choices", "metric"] if current else ["example", "metrics"]
        runs = [_run(benchmark, row) for row in file.read(columns).to_pylist()]
        general = summary.get("config_general") or {}
        model = text_at(general, "model_name", folder)
        results = _of_task(summary.get("results"), benchmark, shots)
        ranked = likeliest_first(name for run in runs for name in run.scores)
        declared = _declared(summary, benchmark, shots)
        ranked.sort(key=lambda name: declared.index(name) if name in declared else len(declared))
        if runs and not ranked:
            raise InputError(f"{path}: no metric has a number for each document. Use a task with a metric such as acc.")
        log = Log(path, NAME, "document", date, model, runs, ranked, benchmark, columns={"model": model})
        stated = {
            key: general.get(key) for key in ("model_config", "generation_parameters", "model_sha", "model_dtype")
        }
        log.settings = settings_of({"num_fewshot": shots} | stated)
        log.totals = {name: Total(value) for name, value in numbers_in(results).items() if name in ranked}
        log.notes += ["the arm is the folder's name, since no file of results names the model."] * (not general)
    return [log]


def _model_and_results(path: Path, date: str) -> tuple[str, dict[str, Any]]:
    """Details are in OUTPUT/details/MODEL/DATE, and results in OUTPUT/results/MODEL. MODEL may hold a slash."""
    folder = path.absolute().parent
    folder = folder.parent if folder.name == date else folder
    details = next((parent for parent in folder.parents if parent.name == "details"), None)
    model = folder.relative_to(details).as_posix() if details else folder.name
    stem = f"results_{glob.escape(date)}"
    files = json_files(folder, stem) + (json_files(details.parent, f"results/**/{stem}") if details else [])
    return model, read_json(max(files, key=lambda file: file.parent.as_posix().endswith(model))) if files else {}


def _of_task(by_task: dict[str, Any] | None, benchmark: str, shots: str | None) -> dict[str, Any]:
    wanted = [*re.split(r"[|:]", benchmark), *filter(None, [shots])]
    return next((each for key, each in (by_task or {}).items() if re.split(r"[|:]", key) == wanted), {})


def _declared(summary: dict[str, Any], benchmark: str, shots: str | None) -> list[str]:
    """The task's metrics, in its order. Earlier releases list a task without its shots, and say `metric`."""
    tasks = summary.get("config_tasks")
    task = _of_task(tasks, benchmark, shots) or _of_task(tasks, benchmark, None)
    metrics = task.get("metrics") or task.get("metric") or ()
    groups = [metric.get("metric_name") if isinstance(metric, dict) else metric for metric in metrics]
    return [str(name) for group in groups for name in (group if isinstance(group, list) else [group])]


def _run(benchmark: str, row: dict[str, Any]) -> Run:
    """Earlier releases give a document no id, and some wrote its scores as the text of a mapping."""
    document = row.get("doc") or {"query": row["example"]}
    scores = row.get("metric") or row.get("metrics") or {}
    content = digest([document["query"], sorted(map(str, document.get("choices") or ()))])
    task = f"{benchmark}/{text_at(document, 'id', '#' + content[:12])}"
    return Run(task, numbers_in(ast.literal_eval(scores) if isinstance(scores, str) else scores), content=content)
