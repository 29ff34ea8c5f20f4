import os
import pty
import sys
import termios

from ticketknn.store.notices import fitted

COMMAND = '  ticketknn export --db "/a/long/path/to/history.db" | ticketknn import -'
MESSAGE = f"The history was restored from an older backup. 连接池 已经 耗尽 了\n\n{COMMAND}"


def test_prose_is_wrapped_on_a_terminal_and_commands_are_not(monkeypatch):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 30))
    with os.fdopen(ours), os.fdopen(theirs, "w") as terminal:
        monkeypatch.setattr(sys, "stderr", terminal)
        lines = fitted(MESSAGE).split("\n")
    assert lines[:3] == ["The history was restored from", "an older backup. 连接池 已经", "耗尽 了"]
    assert lines[3:] == ["", COMMAND]


def test_a_log_gets_whole_lines():
    assert fitted(MESSAGE) == MESSAGE
