import unicodedata

import pytest

import sapkit

MINIMAL = """\
endpoints:
  score: {}
  pass: {kind: binary}
comparisons:
  primary: {treatment: new, comparator: old}
families:
  main: {role: confirmatory, comparisons: [primary], endpoints: [score]}
"""


@pytest.fixture
def load(tmp_path):
    def load(text=MINIMAL, *overrides, encoding="utf-8"):
        (tmp_path / "plan.yaml").write_text(text, encoding=encoding)
        return sapkit.load_plan(tmp_path / "plan.yaml", overrides)

    return load


@pytest.mark.parametrize("word", ["007", "1.10", "no", "1e-3", "695e0514", "null", "2024-01-02", "0x1F"])
def test_the_schema_decides_each_type(load, word):
    plan = load(MINIMAL.replace("new", word) + "alpha: 1e-3\n")
    assert (plan.comparisons["primary"].treatment, plan.alpha) == (word, 0.001)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings_and_decomposed_accents(load, encoding):
    text = unicodedata.normalize("NFD", MINIMAL.replace("new", "révisé"))
    assert load(text, encoding=encoding).compared_arms == ("révisé", "old")


@pytest.mark.parametrize(
    ("added", "message"),
    [
        ("alhpa: 0.1", r"line 8: alhpa: unknown key. Did you mean 'alpha'"),
        ("alpha: 0.1\nalpha: 0.2", "line 9: alpha is repeated from line 8"),
        ("alpha: 5%", "alpha: '5%' is not allowed"),
        ("alpha: nan", "alpha: 'nan' is not allowed"),
        ("unit: seed", "should be 'task', 'pair' or 'run'"),
        ("tasks: [a, a]", "'a' is listed twice"),
        ("rules: strict", "rules: 'strict' is not a mapping"),
        ("rules: {non_inferiority: {endpoint: pass}}", "margin: this key is required"),
        ("rules: {non_inferiority: {endpoint: pass, margin: -0.05}}", "no confirmatory endpoint 'pass'"),
        ("rules: {non_inferiority: {endpoint: pass, margin: 5}}", "For a loss of 5 points, write -0.05"),
        ("arms: {old: {retired: true}}", "line 5: comparisons.primary.comparator: the arm 'old' is retired"),
        ("pockets: {all: {where: {a: b}}}", "built in"),
        ("pockets: {hard: {seeds: 3}}", "nothing selects its tasks"),
        ("boundaries: {column: c, segments: {a: [x], b: [x]}, pool: a}", "'x' is also in 'a'"),
        ("  more: {role: confirmatory, comparisons: [primary], endpoints: [pass]}", "spend 0.1, more than"),
        ("  more: {role: exploratory, comparisons: [primry], endpoints: [pass]}", "Did you mean 'primary'"),
        ("claims: {c: {text: t, finding: {endpoint: pass}}}", "0 findings match"),
        ("power: {scenarios: {s: {endpoints: {score: {baseline: 1}}}}}", "needs the SD between runs"),
        ("title: a: b", "line 8: not valid YAML"),
        ("title: " + "[" * 100_000, "nesting"),
        ("title: &a [*a]", "levels of nesting"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_plan_gets_one_message_with_its_place(load, added, message):
    with pytest.raises(sapkit.InputError, match=message):
        load(MINIMAL + added)


def test_aliases_cannot_multiply_without_limit(load):
    laughs = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
    with pytest.raises(sapkit.InputError, match="with aliases expanded"):
        load(laughs)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("families.main.correction=none", "with --set: families.main.correction: a confirmatory family"),
        ("endpoints.score.test=mcnemar", "not a test for a continuous endpoint"),
        ("endpoints.score.test=welch", "needs `paired: false`"),
        ("endpoints.pass.given=pass", "conditional on itself"),
        ("rules.atrition=0.1", "Did you mean 'attrition'"),
        ("alpha", "write KEY=VALUE"),
        ("families.main.role.x=1", "holds a value, not keys"),
    ],
)
def test_a_bad_override(load, override, message):
    with pytest.raises(sapkit.InputError, match=message):
        load(MINIMAL, override)


def test_overrides_take_dotted_keys_lists_and_names_with_dots(load):
    text = MINIMAL.replace("primary", "v1.2")
    plan = load(text, "rules.attrition=0.1", "families.main.endpoints=[score, pass]", "comparisons.v1.2.treatment=007")
    assert (plan.rules.attrition, len(plan.findings), plan.compared_arms) == (0.1, 2, ("007", "old"))


def test_an_override_of_one_alias_leaves_the_other(load):
    text = MINIMAL.replace("score: {}", "score: &s {better: lower}\n  other: *s\n  third: {<<: *s, units: ms}")
    endpoints = load(text, "endpoints.other.better=higher").endpoints
    assert [endpoints[name].better for name in ("score", "other", "third")] == ["lower", "higher", "lower"]


@pytest.mark.parametrize(
    ("entry", "names"),
    [
        ("{each_against: b}", ["a_vs_b", "c_vs_b"]),
        ("{all_pairs: [a, b, c]}", ["a_vs_b", "a_vs_c", "b_vs_c"]),
    ],
)
def test_one_line_stands_for_many_comparisons(load, entry, names):
    text = MINIMAL.replace("{treatment: new, comparator: old}", entry) + "arms: {a: , b: , c: , d: {retired: true}}"
    assert [spec.comparison for spec in load(text).findings] == names
