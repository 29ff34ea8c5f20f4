"""Recognise a stack frame, and name it in a way that survives a rebuild or a move."""

from ticketknn.text.reader import read_line
from ticketknn.text.regex import Regex

PYTHON_FRAME = Regex(
    r'File "(?P<file>[^"]{1,500})", line \d+(?:, in (?P<name>\S{1,200}))?',
    example='File "/srv/app/cart.py", line 7, in total',
)
GO_LOCATION = Regex(
    r"(?P<file>\S{1,500}\.(?:go|s)):\d+(?: \+0x| fp=|$)", example="/srv/app/cart.go:7 +0x1d"
)
GO_CALL = Regex(
    r"(?:created by )?(?P<name>(?=\S{0,300}\.|panic\()\S{1,300}?)"
    r"(?:\([^()]{0,500}\)| in goroutine \d+)?$",
    example="main.(*Cart).Total(0xc000010018)",
)
AT_FRAMES = (
    Regex(  # Node, and a condensed trace
        r"at (?:async |new )?(?P<name>[^\s(]\S{0,300}+)(?: \[as \S{1,99}\])? "
        r"\((?P<file>[^()]{0,500}?[.:/<][^()]{0,500}?|native|index \d+)(?::\d+){0,2}\)(?: \{|,)?$",
        example="at Cart.total (/srv/app/cart.js:7:3)",
    ),
    Regex(  # Java and .NET
        r"at (?:[\w.@-]{1,99}/{1,2}(?!\d))?(?P<name>[\w$<>`+\[\],/-]{1,200}+\.[^\s(]{1,300}+) ?"
        r"\((?:(?P<file>[\w$-]{1,200}\.[a-z]{1,8})(?::\d+)?|[^()]{0,1000})\)",
        example="at com.example.Cart.total(Cart.java:7)",
    ),
    Regex(  # Node, outside any function
        r"at (?:async )?(?P<file>\S{1,500}?):\d+:\d+(?: \{)?$", example="at /srv/app/cart.js:7:3"
    ),
)
GENERATED = Regex(
    r"(?<=\$)\d+|(?<=Accessor)\d+|(?<=Proxy)\d+|/0x[0-9a-f]+|/\d+|(?<=\$\$)[0-9a-f]{6,}",
    example="lambda$total$0",
)


def frame_name(name: str | None, file: str | None) -> str:
    """`function (file)`, without folders, line numbers or a compiler's counters."""
    base = (file or "").replace("\\", "/").rpartition("/")[2].replace("(", "").replace(")", "")
    known = any(sign in base for sign in ".:<")
    return f"{GENERATED.sub('', name or '') or '<anonymous>'} ({base if known else '<unknown>'})"


def read_frame(message: str) -> str | None:
    """The name of the Python, Java, Node or .NET frame that a message is."""
    tag, _, rest = message.partition(": ")  # a logger may put its name before each frame
    if rest.lstrip().startswith("at ") and " " not in tag:
        message = rest.lstrip()
    if message.startswith("at "):
        match = next(filter(None, (regex.match(message) for regex in AT_FRAMES)), None)
    else:
        match = PYTHON_FRAME.match(message) if message.startswith("File ") else None
    return frame_name(match.groupdict().get("name"), match["file"]) if match else None


def is_go_location(message: str) -> bool:
    return (".go:" in message or ".s:" in message) and bool(GO_LOCATION.match(message))


def is_frame(line: str) -> bool:
    """Whether a line, with or without a header, is a stack frame."""
    if not any(hint in line for hint in ("at ", 'File "', ".go:", ".s:", "(0x")):
        return False
    message = read_line(line).message
    is_go_call = "(0x" in message and GO_CALL.match(message)
    return bool(read_frame(message) or is_go_location(message) or is_go_call)
