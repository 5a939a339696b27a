import json

import pytest

from sapkit.cli import main


def run(capsys, line):
    try:
        status = main(["power", *line.split()])
    except SystemExit as stop:
        status = stop.code
    return status, *capsys.readouterr()


@pytest.mark.parametrize(
    ("line", "solved", "wanted", "within"),
    [
        ("paired-t --effect 8", "size", 3, 0),
        ("paired-t --pairs 20", "effect", 0.66044, 1e-5),
        ("paired-t --pairs 500 --effect 0.5", "power", 1, 0),
        ("two-sample-t --effect 0.5 --power 0.8", "size", 64, 0),  # Cohen (1988), table 2.4.1
        ("two-sample-t --size 64", "effect", 0.499, 1e-3),
        ("two-sample-t --size 64 --effect -0.5", "power", 0.8015, 1e-4),
        ("proportions --baseline 0.5 --effect 0.05", "size", 1562, 0),
        ("proportions --baseline 0.5 --effect 0.05 --comparisons 4", "size", 2220, 0),
        ("proportions --baseline 0.3 --effect -0.05 --items 1248", "power", 0.8, 1e-3),
        ("proportions --baseline 0.5 --size 1562", "effect", 0.05, 1e-4),
        ("mcnemar --disagreement 0.4 --effect 0.1", "size", 312, 0),  # pwr_values.json
        ("mcnemar --disagreement 0.4 --effect 0.1 --size 312", "power", 0.8, 1e-3),
        ("mcnemar --disagreement 0.4 --size 312", "effect", 0.1, 1e-3),
        ("signed-rank --pairs 10 --effect 1", "power", 0.785, 0.009),
        ("signed-rank --pairs 10 --effect 1 --comparisons 2", "power", 0.613, 0.011),
        ("signed-rank --pairs 10 --power 0.785", "effect", 1, 0.02),
        ("signed-rank --effect 1 --power 0.77", "size", 10, 0),
        ("precision --half-width 0.1", "size", 93, 0),
        ("precision --items 1865", "half_width", 0.022668974, 1e-9),
    ],
)
def test_solves_for_what_is_left_out(capsys, line, solved, wanted, within):
    status, out, _ = run(capsys, f"{line} --json")
    answer = json.loads(out)
    assert (status, answer["solved"]) == (0, solved)
    assert answer[solved] == pytest.approx(wanted, abs=within)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("precision --half-width 0.1", "takes 93 items (97 by Wald's formula)"),
        ("precision --size 20 --rate 0", "0.0% to 16.1%"),
        ("signed-rank --pairs 10 --effect 1", "Monte Carlo error 0.003"),
        ("signed-rank --pairs 5", "no effect reaches power 0.8"),
        ("mcnemar --disagreement 0.2 --size 5", "no effect reaches power 0.8"),
        ("mcnemar --disagreement 0.2 --effect 0.05", "The exact test has power 0.7"),
        ("proportions --baseline 0.95 --size 50", "detect no rise, and a fall of 19 points"),
        ("two-sample-t --effect 0.5", "takes 64 values per arm"),
    ],
)
def test_sentences(capsys, line, said):
    assert said in run(capsys, line)[1]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("paired-t --power 0.8", "give --size, --effect or both"),
        ("paired-t --size 9 --effect 1 --power 0.8", "Leave out the one"),
        ("paired-t --size 1", "2 or more"),
        ("paired-t --effect 0", "'0' is not allowed"),
        ("paired-t --effect nan", "'nan' is not allowed"),
        ("paired-t --effect 1 --power 80", "between 0 and 1"),
        ("paired-t --effect 1 --power 0.05", "no more than alpha"),
        ("paired-t --size 2.5", "a whole number"),
        ("proportions --baseline 0.5 --effect 5", "Write 0.05 for five points"),
        ("proportions --effect 0.05", "--baseline"),
        ("mcnemar --disagreement 0.1 --effect 0.2", "differ only where they disagree"),
        ("precision --half-width 10", "0.1 for ten points"),
        ("precision", "--half-width"),
    ],
)
def test_bad_input(capsys, line, said):
    status, out, err = run(capsys, line)
    assert (status, out) == (2, "")
    assert said in err
