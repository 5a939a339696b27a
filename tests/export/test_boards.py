import pytest

import sapkit
from sapkit.export.boards import BEGIN, END, update_boards
from sapkit.export.files import extra_files


@pytest.fixture(scope="module")
def study():
    quoted = f"claims.wide.text='It ends at {END} here.'"
    return sapkit.open_study(sapkit.example("paper-claims"), overrides=[quoted])


def test_boards_keep_every_byte_outside_the_block(study, tmp_path):
    before, after = b"\xef\xbb\xbf# Mine\r\n\r\ncaf\xe9\r\n", b"\r\nMy notes.\r\n"
    (tmp_path / "claim-board.md").write_bytes(before + f"{BEGIN}\r\nstale\r\n{END}".encode() + after)
    (tmp_path / "risk-board.md").write_text("My risks.")
    for _ in range(2):
        update_boards(study, tmp_path)
    board = (tmp_path / "claim-board.md").read_bytes()
    assert (board.startswith(before), board.endswith(after), b"stale" in board) == (True, True, False)
    assert b"Scaling the pixels improves accuracy." in board
    risks = (tmp_path / "risk-board.md").read_text()
    assert (risks.startswith("My risks.\n\n"), risks.count(BEGIN)) == (True, 1)
    assert (tmp_path / "evidence-board.md").read_text() == extra_files(study)["evidence-board.md"]


def test_a_broken_marker_changes_no_board(study, tmp_path):
    (tmp_path / "risk-board.md").write_text(f"{BEGIN}\nMy risks.")
    with pytest.raises(sapkit.InputError, match="markers"):
        update_boards(study, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == [f"{BEGIN}\nMy risks."]
