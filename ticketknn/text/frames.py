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
OTHER_FRAMES = (
    Regex(  # Ruby
        r"(?:from |# )?(?P<file>[^\s:]{1,500}+):\d{1,7}:in [`'](?P<name>[^']{1,200}+)'$",
        example="from /srv/app/cart.rb:7:in 'Cart#total'",
    ),
    Regex(  # PHP
        r"#\d{1,4} (?:(?P<file>[^\s(]{1,500}+)\(\d{1,7}\)|\[internal function\]): "
        r"(?P<name>[^\s(]{1,300}+)\(",
        example="#0 /srv/app/Cart.php(7): Shop\\Cart->total()",
    ),
    Regex(  # Elixir and Erlang
        r"(?:\([^()]{1,99}\) )?(?P<file>[^\s:]{1,500}\.(?:exs?|erl)):\d{1,7}: "
        r"(?:anonymous fn/\d in )?(?P<name>[^/]{1,300}+)/\d{1,2}$",
        example="(shop 1.4.0) lib/shop/cart.ex:7: Shop.Cart.total/2",
    ),
    Regex(  # C and C++, as debuggers and sanitizers print them
        r"#\d{1,4} {1,3}0x[0-9a-f]{4,16} in (?P<name>[^\s(]{1,300}+)"
        r"(?:.{0,500} (?P<file>[^\s:]{1,300}+):\d)?",
        example="#0 0x4005d4 in Cart::total() /srv/app/cart.cpp:7",
    ),
)
OTHER_FRAME_HINT = Regex(r":in [`']|#\d{1,4} |\.e(?:xs?|rl):\d", example="cart.rb:7:in 'total'")
ANY_FRAME_HINT = Regex(
    rf'at .*[(:]|File "|\.(?:go|s):\d|\(0x|{OTHER_FRAME_HINT.source}', example="at cart.js:7:3"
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
    """The name of the frame that a message is. Go's take two lines, and are not read here."""
    tag, _, rest = message.partition(": ")  # a logger may put its name before each frame
    if rest.lstrip().startswith("at ") and " " not in tag:
        message = rest.lstrip()
    if message.startswith("at "):
        match = next(filter(None, (regex.match(message) for regex in AT_FRAMES)), None)
    elif message.startswith("File "):
        match = PYTHON_FRAME.match(message)
    elif OTHER_FRAME_HINT.search(message, 0, 600):
        match = next(filter(None, (regex.match(message) for regex in OTHER_FRAMES)), None)
    else:
        return None
    return frame_name(match.groupdict().get("name"), match["file"]) if match else None


def is_go_location(message: str) -> bool:
    return (".go:" in message or ".s:" in message) and bool(GO_LOCATION.match(message))


def is_frame(line: str) -> bool:
    """Whether a line, with or without a header, is a stack frame."""
    if not ANY_FRAME_HINT.may_match(line):
        return False
    message = read_line(line).message
    is_go_call = "(0x" in message and GO_CALL.match(message)
    return bool(read_frame(message) or is_go_location(message) or is_go_call)
