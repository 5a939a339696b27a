"""A sample's tokens in an Inspect AI log, whose classes have overlapped in different ways over its releases."""

import re
from typing import Any

import numpy as np

from sapkit.readers.harness.fields import number_at
from sapkit.readers.harness.logs import Tokens

_USAGE = ("input_tokens", "output_tokens", "input_tokens_cache_write", "input_tokens_cache_read")


def tokens_of(spec: dict[str, Any], sample: dict[str, Any]) -> Tokens:
    """The evaluated model's own use. Its calls as a grader come off, if the total is large enough to hold them."""
    model = spec["model"]
    if not (usage := (sample.get("model_usage") or {}).get(model)):
        return Tokens()
    total, solving, grading = _classes(spec, usage), np.zeros(4), np.zeros(4)
    calls = solving
    for event in sample.get("events") or ():
        if event.get("type") in ("scorers", "scorer"):
            calls = grading
        if event.get("event") == "model" and event["model"] == model and event.get("cache") != "read":
            calls += _classes(spec, event["output"].get("usage") or {})
    return Tokens(*(total - grading if (total - grading >= solving).all() else total).tolist())


def _classes(spec: dict[str, Any], usage: dict[str, Any]) -> np.ndarray:
    """The four classes, with the cache taken out of the input, and any thinking put into the output."""
    given, output, written, read = (number_at(usage, key) or 0 for key in _USAGE)
    stated, thinking = (number_at(usage, key) or 0 for key in ("total_tokens", "reasoning_tokens"))
    provider = spec["model"].partition("/")[0]
    release = re.match(r"(\d+)\.(\d+)\.(\d+)", (spec.get("packages") or {}).get("inspect_ai", ""))
    apart = stated - (given + output + written + read) in (0, thinking)
    if release and not apart and provider not in ("anthropic", "bedrock"):  # these never counted the cache as input
        version = tuple(map(int, release.groups()))
        cached = read * (version < (0, 3, 208 if provider == "google" else 184))
        cached += written * (provider.startswith("openai") and version < (0, 3, 260))
        given -= cached * (cached <= given)
    if thinking > output or stated >= given + output + written + read + thinking:
        output += thinking
    return np.array([given, output, written, read])
