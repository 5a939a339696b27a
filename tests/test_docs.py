"""The docs' examples run, their links resolve, and the generated pages are current."""

import argparse
import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

import sapkit
from sapkit.cli import build_parser, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MORE_COMMANDS = sorted((ROOT / "tests/examples").glob("*.md"))
COMMAND = re.compile(r"^while (?s:.*?)^done$|^\S.*", re.MULTILINE)
FENCE = re.compile(r"^```(\w+)(?: title=(\S+))?\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def runnable(page):
    return [block for block in FENCE.findall(page.read_text()) if block[1] or block[0] in ("sh", "python", "yaml")]


def commands_in(page):
    """Each line of its shell blocks, or each loop."""
    blocks = [text for language, title, text in runnable(page) if language == "sh" and not title]
    return [command for text in blocks for command in COMMAND.findall(text)]


def example(page):
    slow = any(command.startswith(("sapkit report", "while ")) for command in commands_in(page))
    return pytest.param(page, id=page.name, marks=[pytest.mark.full] * slow)


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, f"{command[-1]}\n{done.stderr}"


@pytest.mark.parametrize("page", [example(page) for page in PAGES + MORE_COMMANDS if runnable(page)])
def test_examples_run_in_order(page, tmp_path, monkeypatch):
    """A block with a title is a file. Otherwise `sh` and `python` are run, and `yaml` must be a plan."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    if page.name == "README.md":  # it starts from the reader's own results
        shutil.copy(ROOT / "parameters/interim-looks/cells.csv", "results.csv")
    for language, title, text in runnable(page):
        if title or language == "yaml":
            file = tmp_path / (title or "shown.yaml")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
            assert title or sapkit.load_plan(file)
        elif language == "python":
            run(sys.executable, "-c", text)
        else:
            for command in COMMAND.findall(text):
                if re.fullmatch(r"sapkit [^|&;<>$*]*", command):  # it needs no shell, so it need not wait for imports
                    assert main(shlex.split(command, comments=True)[1:]) == 0, command
                else:
                    run("bash", "-euo", "pipefail", "-c", command)


def commands_of(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            return [leaf for each in action.choices.values() for leaf in commands_of(each)]
    return [parser]


def test_every_command_and_option_is_in_an_example():
    """The reference is generated from the same parser. `--watch` never ends, so it has tests of its own."""
    examples = [command for page in PAGES + MORE_COMMANDS for command in commands_in(page)]
    parsers = commands_of(build_parser())
    assert [parser.prog for parser in parsers if not any(parser.prog in command for command in examples)] == []
    used = {word for command in examples if "sapkit" in command for word in command.split()}
    options = [action.option_strings for parser in parsers for action in parser._actions if action.option_strings]
    unused = {names[-1] for names in options if used.isdisjoint(names)}
    assert unused == {"--help", "--watch", "--port"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_block_of_commands_is_left_unrun_and_prose_names_only_real_ones(page):
    text, parsers = page.read_text(), commands_of(build_parser())
    unrun = [block[2] for block in FENCE.findall(text) if block not in runnable(page)]
    if page.name != "commands.md":  # its blocks are usage lines
        assert not re.findall(r"(?m)^(?:sapkit|papermill) .*", "".join(unrun))
    for name, rest in re.findall(r"`(sapkit [a-z]+)([^`]*)`", FENCE.sub("", text)):
        known = [parser._option_string_actions for parser in parsers if parser.prog.startswith(name)]
        assert any(set(re.findall(r"(?<= )--?[a-z-]+", rest)) <= set(options) for options in known), name + rest


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", FENCE.sub("", page.read_text())):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", own.lower()).replace(" ", "-") for own in headings]


def test_generated_pages_are_current():
    for file, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert (ROOT / "docs" / file).read_text() == text, f"{file} is stale: run `make reference`"


def test_the_json_schema_accepts_good_plans_and_refuses_a_misspelt_key():
    validator = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/plan.schema.json").read_text()))
    files = [*ROOT.glob("parameters/*/plan.yaml"), *ROOT.glob("tests/cases/[!i]*/*/plan.yaml")]
    texts = [file.read_text() for file in files]
    texts += [text for page in PAGES for language, _, text in runnable(page) if language == "yaml"]
    for text in texts:
        validator.validate(json.loads(json.dumps(yaml.safe_load(text), default=str)))
    assert not validator.is_valid({"rules": {"atrition": 0.1}})
