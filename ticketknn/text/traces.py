"""Find stack traces, and condense each to its outer exception, its root and a few frames."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from ticketknn.text.frames import (
    GO_CALL,
    GO_LOCATION,
    OTHER_FRAME_HINT,
    frame_name,
    is_go_location,
    read_frame,
)
from ticketknn.text.levels import severity
from ticketknn.text.line import Line
from ticketknn.text.reader import read_line
from ticketknn.text.regex import Regex

KEPT_FRAMES = 4
DETAIL_LINES = 2
LONGEST_EXCEPTION = 8
"""How many lines an exception's own message may take up before its first frame."""

TRACEBACK = "Traceback (most recent call last):"
PYTHON_LINKS = ("The above exception was the direct cause", "During handling of the above")
ASIDES = ("Suppressed: ", "--- End of inner exception")
"""The frames that follow such a line belong to another exception than the root cause."""

FRAME_HINT = Regex(
    r'at (?:async |new )?[^\s(]{1,300}+(?: ?\(| \[as |(?<=\d))|File \\?"|\.go:\d'
    f"|{OTHER_FRAME_HINT.source}",
    example="at com.example.Cart.total(Cart.java:7)",
)
EXCEPTION = Regex(
    r"(?:[\w$]{1,99}+(?:\.|::|\\)){0,20}+"
    r"(?:[\w$]{0,99}(?:Exception|Error|Throwable|Failure)[\w$]{0,60}"
    r"|(?:(?<=\.)|(?<=::)(?=\w{1,99}+: ))[A-Z][\w$]{1,99})"
    r"(?: \[\w{1,60}\]| \(\w{1,20}\))?(?::|$)|\*\* \([\w.]{1,99}\) ",
    example="java.io.IOException: disk full",
)
PYTHON_EXCEPTION = Regex(
    r"(?:[\w<>]{1,99}+\.){0,20}+(?:_?[A-Z]\w{1,99}+|(?<=\.)[a-z]{0,20}(?:error|timeout))(?:: |:?$)",
    example="KeyboardInterrupt",
)
RUBY_EXCEPTION = Regex(
    r"[^\s:]{1,500}+:\d{1,7}:in [`'][^']{1,200}+': ", example="a.rb:7:in 'load': no file (IOError)"
)
CAUSE = Regex(
    r"(?:Caused by:|\[cause\]:|cause:|--->(?! (?:[0-9a-f]{12}|Running|Using))|\*\* \(EXIT\)"
    r"|:(?= [\w.$]{1,200}(?:Exception|Error)\b)) ?",
    example="Caused by: java.io.IOException",
)
UNFINISHED = Regex(
    r"(?:\s\S{1,80}:|\d validation errors? for \S{1,80})$", example="Error: ended with:"
)
"""A Python exception whose message goes on below."""
FILLER = Regex(
    r"\.\.\. ?\d+ (?:more|common frames|lines matching)|--- End of |goroutine \d+ .{0,99}\]:$"
    r"|\[signal |created by \S+|\[Previous line repeated|exit status \d+$|[}\]],?$"
    r"|(?i:(?:php )?stack ?(?:back)?trace:$)|#\d{1,4} \{main\}|thrown in \S{1,500} on line "
    r"|\d{1,4}: {1,9}(?:0x[0-9a-f]{4,16} |<?\w{1,99}::|\w{1,99}$)|PHP {1,3}\d{1,3}\. ",
    example="... 12 more",
)


class Trace(NamedTuple):
    """A condensed trace, with the root's innermost frames. With no cause, `root` is `outer`."""

    outer: str
    root: str
    frames: tuple[str, ...]

    @property
    def text(self) -> str:
        """The condensed trace, in which `find_traces` finds this trace again."""
        cause = [f"Caused by: {self.root}"] if self.root != self.outer else []
        return "\n".join([self.outer, *cause, *(f"  at {frame}" for frame in self.frames)])


class TraceReader:
    """Reads lines one by one, and holds only the few that a condensed trace needs."""

    def __init__(self) -> None:
        self._traces: list[Trace] = []
        self._recent: deque[Line] = deque(maxlen=LONGEST_EXCEPTION)
        self._python_frames: deque[str] = deque(maxlen=KEPT_FRAMES)
        self._outer = self._root = ""
        self._frames: list[str] = []
        self._collecting = False
        self._new_root = False
        self._linked = False
        self._details_due = 0

    @property
    def awaits_detail(self) -> bool:
        """Whether a Python exception's message is to go on in the next line."""
        return self._details_due > 0

    @property
    def awaits_exception(self) -> bool:
        """Whether a Python traceback has begun, and its last line is still to come."""
        return bool(self._python_frames)

    @property
    def in_frames(self) -> bool:
        """Whether the latest exception has had a frame, so that its message is over."""
        return bool(self._frames) and not self._new_root

    def add(self, line: Line) -> None:
        message = line.message.removeprefix("| ").lstrip()  # the margin of an exception group
        if not message:
            return
        frame = read_frame(message)
        if frame or line.headed or TRACEBACK in message or message.startswith(PYTHON_LINKS):
            self._details_due = 0
        if self._details_due:
            self._add_detail(message)
        elif frame and message.startswith("File "):
            self._python_frames.appendleft(frame)
        elif self._python_frames:
            if PYTHON_EXCEPTION.match(message) or (line.level and not line.headed):
                self._end_python(message)
        elif frame:
            self._add_frame(frame)
        elif is_go_location(message):
            self._add_go_frame(message)
        elif message.startswith(PYTHON_LINKS):
            self._linked = True
        elif cause := CAUSE.match(message):
            self._add_cause(read_line(message[cause.end() :]).message)
        elif self._is_ruby_cause(message):
            self._add_cause(message)
        elif message.startswith(ASIDES) or self._is_other_goroutine(message):
            self._collecting = False
        elif not FILLER.match(message) and TRACEBACK not in message:
            self._recent.append(line)

    def finish(self) -> list[Trace]:
        self._close()
        return self._traces

    def _close(self) -> None:
        if self._frames and self._outer:
            self._traces.append(Trace(self._outer, self._root, tuple(self._frames)))
        self._outer, self._root, self._frames = "", "", []

    def _end_python(self, exception: str) -> None:
        if "ExceptionGroup: " in self._root:  # its first member is the cause
            self._root, self._frames = exception, list(self._python_frames)
        elif self._linked and self._frames:
            self._outer = exception
        else:
            self._close()
            self._outer, self._root, self._frames = exception, exception, list(self._python_frames)
        self._details_due = DETAIL_LINES if UNFINISHED.search(exception[-200:]) else 0
        self._linked = self._collecting = False
        self._python_frames.clear()
        self._recent.clear()

    def _add_detail(self, detail: str) -> None:
        self._details_due -= 1
        if self._root == self._outer:
            self._root = f"{self._root} {detail}"
        self._outer = f"{self._outer} {detail}"

    def _is_ruby_cause(self, message: str) -> bool:
        is_below_frames = self.in_frames and not self._recent and message != self._outer
        return is_below_frames and all(map(RUBY_EXCEPTION.match, (self._outer, message)))

    def _is_other_goroutine(self, message: str) -> bool:
        return message.startswith("goroutine ") and bool(self._frames) and not self._has_new_head()

    def _has_new_head(self) -> bool:
        """Whether the lines since the last frame start another trace, or only interrupt this."""
        return any(
            _is_exception(line.message) or severity(line.level) >= severity("error")
            for line in self._recent
        )

    def _begin(self) -> None:
        if (self._outer and not self._has_new_head()) or (self._new_root and self._outer):
            self._recent.clear()
            return
        self._close()
        lines = list(reversed(self._recent))
        heads = (
            *(line for line in lines[:1] if PYTHON_EXCEPTION.match(line.message)),
            *(line for line in lines[:1] if not line.indented and line.level and not line.headed),
            *(line for line in lines if _is_exception(line.message)),
            *(line for line in lines if severity(line.level) >= severity("error")),
            *lines,
        )
        chain = heads[0].message.split(" ---> ") if heads else [""]
        self._outer, self._root = chain[0], chain[-1]
        self._collecting = True
        self._recent.clear()

    def _add_cause(self, exception: str) -> None:
        if self._collecting or self._recent or not self._outer:
            self._begin()
        self._root = exception.rpartition(" ---> ")[2] or self._root
        self._outer = self._outer or self._root
        self._collecting = self._new_root = True

    def _add_frame(self, frame: str) -> None:
        if self._recent:
            self._begin()
        if self._new_root:
            self._frames, self._new_root = [], False
        if self._collecting and len(self._frames) < KEPT_FRAMES:
            self._frames.append(frame)

    def _add_go_frame(self, location: str) -> None:
        place = GO_LOCATION.match(location)
        call = GO_CALL.match(self._recent[-1].message) if self._recent else None
        if not (place and call):
            return
        self._recent.pop()
        name = call["name"].rpartition("/")[2]
        if not name.startswith(("runtime.", "debug.Stack")) and name != "panic":
            self._add_frame(frame_name(name, place["file"]))


def _is_exception(message: str) -> bool:
    return bool(EXCEPTION.match(message) or RUBY_EXCEPTION.match(message))


def find_traces(text: str) -> list[Trace]:
    """The traces in a text, in order."""
    if not (("\n" in text or "\\n" in text) and FRAME_HINT.search(text)):
        return []
    reader = TraceReader()
    for raw in text.split("\n"):
        for line in with_detail(read_line(raw)):
            reader.add(line)
    return reader.finish()


def continues_trace(message: str) -> bool:
    """Whether a line is part of a trace, and could not be its first."""
    if message.startswith((*PYTHON_LINKS, *ASIDES)) or is_go_location(message):
        return True
    return bool(read_frame(message) or CAUSE.match(message) or FILLER.match(message))


def is_boilerplate(message: str) -> bool:
    """Whether a line could be part of any trace."""
    return message.startswith((TRACEBACK, *PYTHON_LINKS, "... "))


def with_detail(line: Line) -> Iterator[Line]:
    """The line, and then those that its record held."""
    yield line
    if line.detail:
        yield from map(read_line, line.detail.split("\n"))
