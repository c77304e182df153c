from pathlib import Path

from tfless.cli.common import Mode
from tfless.cli.run import _mode_for


def test_only_much_data_is_compiled_for_at_once(tmp_path, monkeypatch):
    monkeypatch.delenv("TFLESS_COMPILE", raising=False)
    small, large = tmp_path / "small.csv", tmp_path / "large.csv"
    small.write_text("x\n1\n")
    large.write_text("x\n" + "1\n" * 2**19)
    for little in ([], [Path("-")], [small]):
        assert _mode_for(little) is None
    for much in ([large], [small, large], [tmp_path]):
        assert _mode_for(much) is Mode.always
    monkeypatch.setenv("TFLESS_COMPILE", "never")
    assert _mode_for([large]) is None
