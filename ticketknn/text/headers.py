"""One reader for every header made of a time, a level and names, in any order and punctuation."""

from collections.abc import Callable

from ticketknn.text.failures import reads_like_failure
from ticketknn.text.formats import BARE_STATUS, line_from_groups
from ticketknn.text.levels import LEVEL_WORDS
from ticketknn.text.line import Line
from ticketknn.text.masks import SOURCE_SUFFIXES
from ticketknn.text.regex import Match, Regex
from ticketknn.text.secrets import names_secret
from ticketknn.text.sieve import Sieve
from ticketknn.text.times import CLOCK, EPOCH_TIME, NAMED_TIME, NUMERIC_TIME

_MOST_FIELDS = 10
_BRACKETS = r"\[(?:[^\[\]]|\[[^\[\]]{0,200}+\]){0,300}+\]|【[^】]{0,60}】"
_EVERYDAY_WORDS = frozenset({"log", "note", "system", "fail", "fine", "alert", "information"})
"""These are levels only in capitals or in brackets, and after a time."""

TIME = Regex(
    r"(?:[\w.:/-]{1,99}\.log\S{0,40}[ :])?"  # the file's name, from grep or a collector
    rf"[\[(]?(?P<time>{NUMERIC_TIME}|(?=\d\d:\d\d:\d\d){CLOCK}"
    rf"|\d{{6}}(?: \d{{6}}| {{1,2}}{CLOCK})\b"
    rf"|{EPOCH_TIME}(?=[\]\s]))(?!\d)[\])]?",
    example="2027-01-02 03:04:05,678",
)
TIME_WITH_MONTH = Regex(rf"\[?(?P<time>{NAMED_TIME})\]?", example="[Sat Jan 02 03:04:05 2027]")
SYSLOG_TAG = Regex(
    r" {1,2}(?:(?P<host>[\w./@-]{1,255}+) )?"
    r"(?P<source>(?P<service>[\w./-]{1,99}+(?:(?: [A-Z]\w{1,20}){1,2}(?=\[\d))?)"
    r"(?:\([\w.-]{1,60}\))?(?P<pid>\[(?:[a-z]{1,20}\.)?\d{1,10}\])?)"
    r"(?: \([\w.\[\]-]{1,99}\))?(?: <(?P<level>\w{1,9})>)?:(?: |$)",
    example=" host sshd[17]: ",
)
DATE = Regex(r"\[?(?P<time>\d{4}-\d\d-\d\d)\]? ", example="2027-01-02 ")
NAMES_BEFORE_TIME = Regex(
    r"(?:[^\s\"{]{1,100}+ {1,20}){0,2}?(?P<name>[^\s\"{]{1,100}+) {1,20}"
    r"(?P<date>\[?\d{1,4}[-/.]\d\d?[-/.]\d)",
    example="cart 2027-01-02",
)
FIELD = Regex(
    rf"(?:[\s|,:\]-]|(?<= )~ ){{0,80}}+(?:(?P<bracketed>{_BRACKETS}|<\w{{1,20}}>)"
    r"|(?:[a-z]{1,30}\.(?=[A-Z]{4,9}:))?"  # Monolog puts a channel before the level
    r"(?P<bare>[A-Z]{4,8}(?=/)|[^\s|:\[\]【]{1,200}+)(?:(?:/[\w-]{1,60})?\])?)",
    example=" [main]",
)
LABEL = Regex(
    r"(?i:php )?(?i:(?:(?P<fatal>fatal)|script) )?(?P<level>[A-Za-z]{3,9}|[一-鿿]{2,4})"
    r"(?:\[(?P<code>[A-Z]\w{1,9})\]| (?P<vendor>[A-Z]{1,4}\d{3,5}))? ?[:：](?!:)",
    example="error[E0308]: mismatched types",
)
CONTEXT = Regex(
    r"(?:(?:[\s|]|(?<= )~ ){0,80}+(?:[:：,-]{1,3}+(?![\w>.]))?){1,3}+(?:"
    rf"(?!\[(?:Errno|WinError) |\[[A-Z]{{1,8}}[-_]?\d{{3,6}}\])(?P<bracketed>{_BRACKETS})(?![\w.,])"
    r"|\d{1,7} ---|\d{1,7}#\d{1,20}:(?: \*\d{1,20})?"  # Spring, nginx
    r"|\(\w{1,30}\)(?= \[)|\d{1,12}(?=\|)"  # a thread
    rf"|[\w./@-]{{1,200}}\.(?:{SOURCE_SUFFIXES}):\d{{1,7}}(?=:? |\t)"
    r"|(?P<logger>[A-Za-z][\w$]{0,80}+(?:(?:\.|::)[\w$]{1,80}+){1,16}+)(?::\w{1,60}:\d{1,7})?"
    r"(?=: | {1,60}[-:\[]|\t| {2}|(?<=[a-z]) [A-Z])"
    r"|(?P<named>[a-z][a-z0-9-]{1,40}?-(?:service|svc|api))(?=: | [A-Z])"
    r"|(?P<column>[\w.-]{1,60}+|[一-鿿]{2,10}+)"
    r"(?= {1,60}(?:[-|~]|::) | {2,60}[A-Za-z]|\t(?!\{)|\|)"
    r")",
    example=" [main] com.example.Cart - ",
)
PYTHON_LOGGER = Regex(r":(?P<name>[A-Za-z_][\w.]{0,99}+):(?![\s/\\:])", example=":app.db:gone")
SEPARATORS = Regex(
    r"(?:(?:[\s|]|(?<= )~ ){0,80}+(?:[:：,-]{1,3}+(?![\w>.])|[:：])?){1,3}+", example=" - "
)
NO_LOGGER = Regex(
    r"(?:Exception|Error|Throwable)$|\.(?:com|net|org|io|cn|dev|internal|local|example|svc|conf"
    r"|json|ya?ml|xml|toml|txt|csv|log|sock)$",
    example="java.io.IOException",
)
SERVICE = Regex(
    r"(?!(?:main|root|default|[0-9a-f-]{8,64}|req-\S{1,60}|timeout|\S{1,60}ed(?<!feed))$"
    r"|(?:[a-z]{0,30}+\d++){3}|\S{0,60}\b(?:thread|exec|executor|pool|nio|background|scheduling|task|timer)\b)"
    r"[a-z][a-z0-9_-]{1,62}|[A-Z][a-z]{1,30}-?[Ss]ervice|[一-鿿]{2,10}",
    example="checkout",
)
COMPONENT = Regex(
    r"(?:[A-Z][a-z]{1,30}+){2,8}|[A-Z]{2,6}|[A-Za-z][\w$]{0,60}[._][\w$.]{1,60}",
    example="OrderHandler",
)
BRACKETED_STATUS = Regex(r"4[0-2]\d|50\d", example="503")
LEADING_STATUS = Regex(
    rf"{BARE_STATUS}|\[(?:{BRACKETED_STATUS.source})\]", example="504 upstream timed out"
)
CLOCK_HINT = Regex(r"\d\d[:.\d]\d\d", example="03:04")
LEADING_FIELD = Regex(
    r"[\s|,:\]~-]*+(?:[\[【<]|(?:[a-z]++\.)?(?:[A-Z]{3}|[A-Z]*[^ -~])"
    r"|[^\s|:\[\]]++(?:(?:/[\w-]++)?\])? \[)",
    example="cart [ERROR]",
)
"""A header that starts with no time starts with brackets, capitals, or a name and brackets."""


def read_header(text: str) -> Line | None:
    """Take off the header that `text` starts with, if there is a time or a level to show one."""
    for read in _READERS(text):
        if line := read(text):
            return line
    return None


def _from_time(text: str) -> Line | None:
    stamp, position = _time_at(text, 0)
    return _after_time(text, stamp, position) if stamp else None


def _from_date(text: str) -> Line | None:
    """Read a date without a clock. Only a level after it makes it a header."""
    date = DATE.match(text)
    return date and _from_level(text, date.end(), date["time"])


def _from_later_time(text: str) -> Line | None:
    """Read names that stand before the time. Only a level after it makes them a header."""
    if DATE.match(text) or not (names := NAMES_BEFORE_TIME.match(text)):
        return None
    stamp, position = _time_at(text, names.start("date"))
    line = _from_level(text, position, stamp) if stamp else None
    is_service = names.start("name") == 0 and SERVICE.fullmatch(names["name"])
    return line._replace(service=names["name"]) if line and is_service else line


def _time_at(text: str, position: int) -> tuple[str | None, int]:
    if not CLOCK_HINT.search(text, position, position + 100):
        return None, position
    for regex in (TIME, TIME_WITH_MONTH):
        if match := regex.match(text, position):
            return match["time"], match.end()
    return None, position


def _after_time(text: str, stamp: str, position: int) -> Line:
    tag = SYSLOG_TAG.match(text, position)
    if tag and _is_syslog(tag.groupdict(), stamp) and not _is_secrets_name(tag, tag["service"]):
        line = line_from_groups(tag, headed=False)
        is_path = tag["service"].startswith("/")
        service = tag["service"].rpartition("/")[2] if is_path else tag["service"]
        return line._replace(stamp=stamp, service=service)
    if levelled := _from_level(text, position, stamp):
        return levelled
    rest = text[position:]
    if "T" in stamp and rest[:1] in " " and not rest.startswith((" [", " |", " - ")):
        return Line(rest[1:], stamp=stamp)  # as `docker logs --timestamps` writes it
    if rest.startswith("  ") and rest.lstrip().startswith(("at ", "File ")):
        return Line(rest, stamp=stamp)
    return _with_context(text, position, Line("", stamp=stamp, headed=True))


def _is_syslog(tag: dict[str, str | None], stamp: str) -> bool:
    names = (tag["host"] or "", tag["service"] or "")
    if any(name.lower() in LEVEL_WORDS for name in names) or NO_LOGGER.search(names[1]):
        return False
    is_syslogs_time = stamp[0].isalpha() or ("T" in stamp and stamp[-6] in "+-")
    return bool(tag["pid"] or (tag["host"] and is_syslogs_time))


def _from_level(text: str, position: int = 0, stamp: str | None = None) -> Line | None:
    """Look for a level among the first fields, and give up where they begin to read as prose."""
    service = None
    plain_words = 0
    for count in range(_MOST_FIELDS):
        if not (field := FIELD.match(text, position)):
            break
        position = field.end()
        bracketed = field["bracketed"]
        name = bracketed[1:-1].strip() if bracketed else field["bare"]
        word = name.rpartition(":")[2]  # Apache writes [core:error]
        if (level := LEVEL_WORDS.get(word.lower())) and _is_level(
            word, bool(bracketed), bool(stamp), count, text[position : position + 1]
        ):
            return _with_context(text, position, Line("", level, service, None, stamp, headed=True))
        is_service_first = not count and SERVICE.fullmatch(name) and text.startswith(" [", position)
        if not (stamp or bracketed or is_service_first):
            break
        plain_words += not bracketed and name.isalpha() and not name.isupper()
        if plain_words > 1:
            break
        if not service and SERVICE.fullmatch(name):
            service = name
    return None


def _is_level(word: str, bracketed: bool, timed: bool, fields_before: int, following: str) -> bool:
    if word.lower() in _EVERYDAY_WORDS:
        return timed and (bracketed or word.isupper())
    if bracketed or word.isupper():
        return True
    if not word.isascii() and not word.islower():
        return timed and following in " \t|:"
    stands_out = word.istitle() or following in "\t|:" or word in ("info", "warn", "debug", "error")
    return timed and not fields_before and stands_out


def _from_label(text: str) -> Line | None:
    """Read `error: ` and the like, keeping a compiler's code."""
    label = LABEL.match(text)
    word = label["level"].lower() if label else ""
    if not label or word not in LEVEL_WORDS or (word in _EVERYDAY_WORDS and word != "note"):
        return None
    code, message = label["code"] or label["vendor"], text[label.end() :].lstrip()
    level = "fatal" if label["fatal"] else LEVEL_WORDS[word]
    return Line(f"{code}: {message}" if code else message, level, written=text)


def _with_context(text: str, position: int, header: Line) -> Line:
    """Pass over the thread, logger and service that stand between the level and the message."""
    stamp, service, level = header.stamp, header.service, header.level
    logger = PYTHON_LOGGER.match(text, position) if level else None
    if logger and not _is_secrets_name(logger, logger["name"]):
        position = logger.end()
        service = service or (logger["name"] if SERVICE.fullmatch(logger["name"]) else None)
    for _ in range(_MOST_FIELDS):
        if not stamp:
            stamp, end = _time_at(text, _past_separators(text, position))
            position = end if stamp else position
        field = CONTEXT.match(text, position)
        if not field or not _is_context(field) or (service and field["named"]):
            break
        position = field.end()
        name = (field["bracketed"] or "")[1:-1].strip() or field["column"] or field["named"] or ""
        level = level or LEVEL_WORDS.get(name.lower())
        name = name.partition(",")[0]  # Spring's [orders,trace,span]
        name = name.lower() if field["bracketed"] and name.istitle() else name
        if not service and SERVICE.fullmatch(name) and name not in LEVEL_WORDS:
            service = name
        if field["logger"] and text[position : position + 80].lstrip().startswith((": ", "- ")):
            break
    position = _past_separators(text, position)
    status = LEADING_STATUS.match(text, position) if service else None
    message = text[status.end() if status else position :]
    return Line(
        message, level, service, int(status[0].strip("[]")) if status else None, stamp, headed=True
    )


def _is_context(field: Match) -> bool:
    """Whether a field belongs to the header. One in doubt stays in the message."""
    is_last = _past_separators(field.string, field.end()) == len(field.string)
    if is_last and not (field["logger"] and field.string.endswith(" :")):  # as Spring pads it
        return False
    if NO_LOGGER.search(field["logger"] or field["column"] or ""):
        return False
    name = (field["bracketed"] or "")[1:-1]
    if BRACKETED_STATUS.fullmatch(name) and field.string[: field.start()].endswith("]"):
        return False
    if name.isalpha() and name.lower() not in LEVEL_WORDS and reads_like_failure(name):
        return False
    column = field["column"]
    if _is_secrets_name(field, name or field["logger"] or column or ""):
        return False
    return not column or bool(SERVICE.fullmatch(column) or COMPONENT.fullmatch(column))


def _is_secrets_name(field: Match, name: str) -> bool:
    """A secret is known by the name before it, so that name has to stay in the message."""
    text = field.string
    return names_secret(name, text[_past_separators(text, field.end()) :])


def _past_separators(text: str, position: int) -> int:
    separators = SEPARATORS.match(text, position)
    return separators.end() if separators else position


_READERS: Sieve[Callable[[str], Line | None]] = Sieve(
    (
        (f"{TIME.source}|{TIME_WITH_MONTH.source}", _from_time),
        (LEADING_FIELD.source, _from_level),
        (LABEL.source, _from_label),
        (DATE.source, _from_date),
        (NAMES_BEFORE_TIME.source, _from_later_time),
    ),
    at_start=True,
)
"""The ways in which a header can start, in the order in which they are tried."""
