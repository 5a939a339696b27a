"""What a report may say of a run's fault.

The `harness_fault` column may hold anything, such as an error's whole message with a key or a path in it. A report is
made to be sent, so it names only the fault's class.
"""

import re

UNCLASSED = "harness fault"

_MOST_WORDS = 6
_WORDS = """
    a an and at by during for from in no not of on or out the to too was with without many
    agent api backend benchmark build cluster config configuration connection container context cuda data dependency
    disk docker driver endpoint environment eval evaluation evaluator file gateway gpu grader harness host http image
    infra infrastructure input install instance job judge key log machine memory model network node operator output
    parse parser patch power process provider proxy quota rate request response result reward run runner sample sandbox
    scheduler score scorer server service session setup space spot start startup system task test tests time token tool
    tpu trial upstream user verifier vm window worker
    aborted auth authentication bad blocked broken bug canceled cancelled corrupt corrupted crash crashed denied died
    disconnected down dropped duplicate empty error errored evicted exceeded exception excluded exhausted expired
    fail failed failure fault flake flaky found full hang hung incomplete internal interrupted invalid invalidated
    killed limit limited lost malformed manual marked misconfigured missing oom other outage overloaded overridden
    preempted preemption refused rerun reset restart restarted retried retry segfault simulated skipped stalled stopped
    superseded terminated throttled timed timeout transient truncated unavailable unfinished unknown unreachable
    unscored wrong
"""
_VOCABULARY = frozenset(_WORDS.split())
_STATUS = re.compile(r"[45]\d\d")
_EXCEPTION = re.compile(r"\b(?:[A-Z][A-Za-z]{0,40})?(?:[A-Za-z]Error|Exception|[a-z]Timeout)\b")
_CLASSES = {
    "timeout": r"\btime(d )?[ -]?out\b",
    "out of memory": r"\bout of memory\b|\boom\b",
    "rate limit": r"\brate[ _-]?limit|\btoo many requests\b",
    "authentication error": r"\bunauthori[sz]ed\b|\bauthenticat|\bapi[ _-]?key\b",
    "connection error": r"\bconnection\b|\bnetwork\b",
    "crash": r"\bcrash|\bsegfault\b|\bsegmentation fault\b",
}


def fault_class(text: str) -> str:
    """The short class by which a fault is reported. A blank stays blank, and a class is its own class.

    A few of the usual words for faults stand as they are, with any HTTP status or exception's name among them:
    `sandbox crashed`, `HTTP 429`, `error: TimeoutError`. Of any other text only the name of its exception is kept, or
    else its kind, such as `timeout`, or else nothing but `harness fault`.
    """
    words = re.findall(r"[^\s:_-]+", text)
    if len(words) <= _MOST_WORDS and all(map(_is_harmless, words)):
        return text
    if exception := _EXCEPTION.search(text):
        return f"error: {exception[0]}"
    kinds = (kind for kind, pattern in _CLASSES.items() if re.search(pattern, text, re.IGNORECASE))
    return next(kinds, UNCLASSED)


def _is_harmless(word: str) -> bool:
    return word.lower() in _VOCABULARY or bool(_STATUS.fullmatch(word) or _EXCEPTION.fullmatch(word))
