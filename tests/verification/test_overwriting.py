"""Nothing that `verify` saves takes the place of the log that it reads."""

import pytest

import analyzer


@pytest.mark.parametrize("is_open", [False, True])
def test_a_layout_is_not_saved_over_its_log(tmp_path, is_open):
    (log := tmp_path / "log.csv").write_text(text := "net\n1\n-1\n0\n")
    with log.open() as file, pytest.raises(analyzer.OutputError, match="would be lost"):
        analyzer.verify(analyzer.game("blackjack"), file if is_open else log, save_layout=log)
    assert log.read_text() == text
