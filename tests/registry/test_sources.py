"""Every citation resolves, and none leaves the plan's folder."""

import pytest


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("holm1979", "holm1997", "Did you mean 'holm1979'?"),
        ("bibliography: [own.bib]\n", "", "'own2020' is not a URL"),
        ("own.bib", "lost.bib", "not a .bib file that exists"),
        ("https://example.org/alpha", "javascript:alert(1)", "is not a URL"),
        ("rules.attrition: notes", "rules.atrition: notes", "Did you mean 'rules.attrition'?"),
        ("protocol.md:2-3", "protocol.md:4-5", "ends before line 5"),
        ("protocol.md:2-3", "protocol.md:3-2", "names no lines"),
        ("protocol.md:2-3", "protocol.md:0", "names no lines"),
        ("notes/protocol.md", "notes", "there is no file 'notes'"),
    ],
)
def test_a_citation_that_does_not_resolve_is_an_error(desk, old, new, message):
    desk.edit(old, new)
    assert message in desk.refused("analyze")
    assert message in desk.refused("freeze")


@pytest.mark.parametrize("named", ["notes/protocol.md", "baseline.toml", "own.bib"])
@pytest.mark.parametrize("route", ["../outside.bib", "notes/../../outside.bib", "{outside}", "link.bib"])
def test_a_path_that_leaves_the_folder_is_refused(desk, named, route):
    outside = desk.write("../outside.bib", "PRIVATE\n" * 5).resolve()
    (desk.folder / "link.bib").symlink_to(outside)
    desk.edit(named, route.format(outside=outside))
    message = desk.refused("freeze")
    assert "inside the plan's folder" in message and "PRIVATE" not in message


def test_the_control_cannot_hold_the_record(desk):
    desk.edit("[baseline.toml]", "[.]")
    assert "own record" in desk.refused("freeze")


def test_only_the_cited_lines_are_frozen(frozen):
    assert frozen.entries[1]["cited"] == {"notes/protocol.md:2-3": ["A gap of a fifth", "ends the test of cost."]}
    frozen.edit("UNCITED", "rewritten", "notes/protocol.md")
    frozen.edit("\n", "\r\n", "notes/protocol.md")
    frozen.ok("verify")
    frozen.write("notes/protocol.md", "opening\nA gap of a fifth\n")
    assert 'protocol.md:3: "ends the test of cost." -> (absent)' in frozen.refused("verify", status=1)
    assert "ends before line 3" in frozen.refused("amend", "--reason", "Shorter", "--no-results-seen")
    (frozen.folder / "notes/protocol.md").unlink()
    assert "protocol.md:2" in frozen.refused("verify", status=1)
