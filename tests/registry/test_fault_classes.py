"""What is kept of a fault's text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sapkit.data.faults import fault_class

FROM_HARNESSES = [
    "error",
    "error: RuntimeError",
    "invalidated by an operator",
    "stopped by an operator",
    "no reward",
    "evaluation error",
    "EnvironmentStartTimeoutError",
    "simulated crash",
]


@pytest.mark.parametrize("text", ["", *FROM_HARNESSES, "Sandbox crashed", "node_preempted", "HTTP 429", "OOM"])
def test_a_short_reason_in_the_usual_words_stands(text):
    assert fault_class(text) == text


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("401 for key sk-MADEUP at /home/someone/run.py", "harness fault"),
        ("key hunter", "harness fault"),
        ("/srv/runs", "harness fault"),
        ("openai.RateLimitError: slow down, org-MADEUP", "error: RateLimitError"),
        ("Request to 10.0.0.7 timed out", "timeout"),
        ("CUDA out of memory. Tried to allocate 2 GiB", "out of memory"),
        ("Incorrect API key provided: sk-MADEUP", "authentication error"),
    ],
)
def test_of_other_text_only_a_class_is_kept(text, kept):
    assert fault_class(text) == kept == fault_class(kept)


@settings(max_examples=200)
@given(st.text(), st.sampled_from(FROM_HARNESSES))
def test_a_secret_is_never_kept_and_a_fault_stays_one(text, reason):
    kept = fault_class(f"{reason} sk-made7up {text}")
    assert kept and "made7up" not in kept and fault_class(kept) == kept
