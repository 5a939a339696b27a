"""Names that suggest that less is better. `init` guesses from this list, and a plan's check refuses to."""

import re

SPENDING = (
    "costs?|usd|eur|dollars?|cents?|price|spend(ing)?|spent|credits",
    "tokens?",
    "(run|wall)?time|duration|elapsed|seconds?|secs?|minutes?|mins|hours?|ms|millis(econds)?|latency|delay|"
    "ttft|tpot|itl",
    "steps|turns|calls|retries|memory|ram|vram|bytes|kb|mb|gb|flops|energy|kwh|joules",
)
"""What a run uses up. Each entry is one kind, as a pattern of whole words, and the likeliest cost comes first."""

ERRORS = (
    "perplexity|ppl|nll|bpb|bpc|bits per|cross ?entropy|log ?loss|brier|ece|r?mse|mae|s?mape|mase|crps|wer|cer|ter|"
    "eer|fpr|fnr|fid|fvd|lpips|kl|regret|error rate",
    "loss(es)?|errors?|err|mistakes?|bugs?|defects?|regressions?|violations?|fail(s|ed|ures?)?|crash(es|ed)?|"
    "timeouts?|timed out|toxic(ity)?|harm(s|ful|fulness)?|unsafe|hallucinat(ed|ions?)|jailbr(eaks?|oken)|asr",
)
"""What a run gets wrong."""


def words_of(name: str) -> str:
    """A name as lower-case words: `ttftMs`, `ttft_ms` and `eval/ttft.ms` all end in `ttft ms`."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z0-9])", " ", name.replace("$", " usd ")).lower()


def suggests_lower(*names: str | None) -> str | None:
    """The word, in any of an endpoint's names or units, which suggests that lower is better."""
    found = re.search(rf"\b({'|'.join(SPENDING + ERRORS)})\b", " | ".join(words_of(name) for name in names if name))
    return found[0] if found else None
