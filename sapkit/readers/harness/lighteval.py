"""lighteval's details: a Parquet file for each task, with the model and the totals in a file of results."""

import ast
import glob
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from sapkit.errors import InputError
from sapkit.readers.files import LM_EVAL_DATE, read_json
from sapkit.readers.harness.logs import Log, Run, Total, digest, expecting, likeliest_first, numbers_in, settings_of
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
        model = general.get("model_name") or folder
        results: dict[str, Any] = next(
            (each for key, each in (summary.get("results") or {}).items() if _same(key, benchmark, shots)), {}
        )
        ranked = likeliest_first(name for run in runs for name in run.scores)
        ranked.sort(key=lambda name: list(results).index(name) if name in results else len(results))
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
    name = f"results_{glob.escape(date)}.json"
    files = [*folder.glob(name), *((details.parent / "results").rglob(name) if details else ())]
    return model, read_json(max(files, key=lambda file: file.parent.as_posix().endswith(model))) if files else {}


def _same(key: str, benchmark: str, shots: str | None) -> bool:
    return re.split(r"[|:]", key) == [*re.split(r"[|:]", benchmark), *filter(None, [shots])]


def _run(benchmark: str, row: dict[str, Any]) -> Run:
    """Earlier releases give a document no id, and some wrote its scores as the text of a mapping."""
    document = row.get("doc") or {"query": row["example"]}
    scores = row.get("metric") or row.get("metrics") or {}
    content = digest([document["query"], sorted(map(str, document.get("choices") or ()))])
    task = f"{benchmark}/{document.get('id') or '#' + content[:12]}"
    return Run(task, numbers_in(ast.literal_eval(scores) if isinstance(scores, str) else scores), content=content)
