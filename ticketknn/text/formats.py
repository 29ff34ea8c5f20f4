"""The table of headers that have a fixed form. `headers` reads those that have none."""

from typing import NamedTuple

from ticketknn.text.levels import read_level, syslog_level
from ticketknn.text.line import Line
from ticketknn.text.regex import Match, Regex
from ticketknn.text.sieve import Sieve

_ISO = r"\d{4}-\d\d-\d\dT[\d:.]{8,18}(?:Z|[+-]\d\d:?\d\d)?"
_REQUEST = r'"(?P<message>[^"]{0,8192}?)(?: HTTPS?/[\d.]{1,3})?"'
BARE_STATUS = r"(?:(?:4[0-2]\d|50\d)(?= [A-Z][a-z])|(?:429|50[234])(?= (?![a-z]{1,20}s\b)[a-z]))"
"""A status that is known only by standing between a service and a message, unlike "503 rows"."""


class Format(NamedTuple):
    """A header. Its groups are named for what they hold, and the message is what follows it."""

    regex: Regex
    wraps: bool = False
    """Whether a runtime or a collector adds the header, and so adds it to each line of a trace."""


FORMATS = {
    "docker compose": Format(
        Regex(
            r"(?P<source>(?!(?:error|warn|warning|info|debug|fatal) )"
            r"(?P<service>[a-z][\w.-]{0,99}+)"
            r"(?:(?:(?<=[-_]\d)|(?<=[-_]\d\d)) | {2,60}+| (?=\| [\d{\[]))\|)(?: |$)",
            example="web-1  | started",
        ),
        wraps=True,
    ),
    "kubectl --prefix": Format(
        Regex(
            r"(?P<source>\[pod/(?P<service>[\w.-]{1,253})/[\w.-]{1,63}\]) ?",
            example="[pod/cart-6f9d7c5b8-x2k4q/app] started",
        ),
        wraps=True,
    ),
    "CRI": Format(
        Regex(
            rf"(?P<time>{_ISO})(?P<source> std(?:out|err) )[FP](?: |$)",
            example="2027-01-02T03:04:05.6Z stderr F started",
        ),
        wraps=True,
    ),
    "logcli": Format(
        Regex(
            rf"(?P<time>{_ISO}) (?P<source>\{{"
            r'(?=(?:[^{}]{0,2000}?\b(?:app|service|service_name|container)="(?P<service>[^"]{1,99})")?)'
            r'(?:\w{1,99}="[^"]{0,500}+"(?:, )?){0,40}+\})(?: |$)',
            example='2027-01-02T03:04:05Z {app="cart", env="prod"} started',
        ),
        wraps=True,
    ),
    "GitHub Actions, Azure Pipelines and docker logs --timestamps": Format(
        Regex(
            r"(?P<time>\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}(?:\d\d)?Z)(?: |$)"
            r"(?![A-Z]{3,5} |\[[A-Z]{3,5}\] \[(?!Help ))",  # a logger may write as many digits
            example="2027-01-02T03:04:05.1234567Z started",
        ),
        wraps=True,
    ),
    "RFC 5424 syslog": Format(
        Regex(
            rf"(?:<(?P<priority>\d{{1,3}})>)?1 (?P<time>{_ISO}) \S{{1,255}} "
            r"(?P<source>(?P<service>\S{1,48}) \S{1,128} )\S{1,32} "
            r"(?:-|(?:\[(?:\\.|[^\]\\]){0,2000}+\]){1,16})(?: (?:BOM)?|$)",
            example="<11>1 2027-01-02T03:04:05Z host cart 17 - - started",
        ),
        wraps=True,
    ),
    "syslog priority": Format(
        Regex(r"<(?P<priority>\d{1,3})>(?=[A-Z][a-z]{2} |\d{4}-)", example="<11>Jan  2 03:04:05"),
        wraps=True,
    ),
    "PHP-FPM": Format(
        Regex(
            r"\[(?P<time>[^\]]{1,40})\] (?P<usually>WARNING): "
            r"(?P<source>\[pool \S{1,99}\] child \d++) "
            r'said into std(?:out|err): "(?P<message>.*?)(?:"(?:, pipe is closed)?|\.\.\.)?$',
            example='[02-Jan-2027 03:04:05] WARNING: [pool www] child 17 said into stderr: "no"',
        ),
        wraps=True,
    ),
    "CI annotation": Format(
        Regex(
            r"(?:##\[|::)(?P<level>error|warning|notice|debug)(?:\]|(?: [^\n]{0,400}?)?::) ?",
            example="::error file=app.js,line=1::Missing semicolon",
        ),
        wraps=True,
    ),
    "BuildKit": Format(
        Regex(
            r"(?P<source>#\d{1,4}) "
            r"(?:\d{1,5}\.\d{1,3}(?: |$)|(?=ERROR: |DONE \d|CACHED$|CANCELED$))",
            example="#8 1.204 npm ERR! code 1",
        ),
        wraps=True,
    ),
    "CEE cookie": Format(Regex(r"@cee: ?", example="@cee: {}"), wraps=True),
    "access log": Format(
        Regex(
            r"(?:\S{1,255}+ ){1,6}\[(?P<time>\d\d?/\w{3}/\d{4}[: ][\d:]{8}(?: [+-]\d{4})?)\] "
            rf"{_REQUEST} (?P<status>\d{{3}})\b",
            example='192.0.2.7 - - [02/Jan/2027:03:04:05 +0000] "GET /cart HTTP/1.1" 502 17',
        ),
    ),
    "Envoy access log": Format(
        Regex(
            rf"\[(?P<time>{_ISO})(?<=Z)\] {_REQUEST} (?P<status>\d{{3}}) ",
            example='[2027-01-02T03:04:05.678Z] "GET /cart HTTP/1.1" 503 UF 0 91',
        ),
    ),
    "load balancer access log": Format(
        Regex(
            rf"(?:\w{{2,5}} )?(?P<time>{_ISO})(?<=Z) (?:\S{{1,255}}+ ){{3}}"
            rf"(?:[-\d.]{{1,12}} ){{3}}(?P<status>\d{{3}}) (?:[-\d]{{1,12}} ){{3}}{_REQUEST}",
            example="h2 2027-01-02T03:04:05Z app/lb/1 192.0.2.7:1 - -1 -1 -1 503 - 9 9 "
            '"GET https://shop.example:443/ HTTP/2.0"',
        ),
    ),
    "IIS access log": Format(
        Regex(
            r"(?P<time>[\d-]{10} [\d:]{8}) \S{1,64} (?P<message>[A-Z]{3,7} /\S*+) \S++ \d{1,5} "
            r"(?:\S++ ){3,4}(?P<status>\d{3})(?: \d{1,10}){3}$",
            example="2027-01-02 03:04:05 ::1 GET /cart - 80 - ::1 curl/8 - 404 0 2 49",
        ),
    ),
    "Gin access log": Format(
        Regex(
            r"\[GIN\] (?P<time>[\d/]{10} - [\d:]{8}) \| (?P<status>\d{3}) \|(?:[^|]{1,60}\|){2} ",
            example='[GIN] 2027/01/02 - 03:04:05 | 500 | 1.2ms | 192.0.2.7 | GET "/cart"',
        ),
    ),
    ".NET console": Format(
        Regex(
            r"(?P<level>trce|dbug|info|warn|fail|crit): [\w.]{1,200}+\[\d{1,9}\]",
            example="fail: Shop.Cart[0] lease lost",
        ),
    ),
    "kernel ring buffer": Format(
        Regex(r"\[ {0,5}\d{1,8}\.\d{6}\] ", example="[  123.456789] Out of memory"),
        wraps=True,
    ),
    "klog": Format(
        Regex(
            r"(?P<level>[IWEF])(?P<time>\d{4}(?:\d{4})? [\d:.]{8,18}) {1,12}"
            r"(?:\w{1,20} )?\S{1,200}\] ",
            example="E0102 03:04:05.678901       1 sync.go:42] lease lost",
        ),
    ),
    "Tornado and Jupyter": Format(
        Regex(
            r"\[(?P<level>[DIWEF]) (?P<time>[\d-]{6,10} [\d:.]{8,12}) \S{1,200}\] ",
            example="[E 270102 03:04:05 web:12] lease lost",
        ),
    ),
    "logcat": Format(
        Regex(
            r"(?:(?P<time>\d\d-\d\d [\d:.]{8,12}):? (?:[\d-]{1,13}/\S{1,99} )?)?"
            r"(?P<level>[VDIWEFA])/(?!O\b)[\w.$/-]{1,64}+ {0,16}(?:\( {0,5}\d{1,7}\))?:(?: |$)",
            example="E/Camera( 123): no device",
        ),
    ),
    "logcat with threads": Format(
        Regex(
            r"(?P<time>\d\d-\d\d [\d:.]{12})(?: {1,6}\d{1,7}){2} "
            r"(?P<level>[VDIWEFA]) [^:]{1,64}: ?",
            example="01-02 03:04:05.678  123  456 E Camera: no device",
        ),
    ),
    "Redis": Format(
        Regex(
            r"\[?\d{1,7}:[MCSX]\]? (?P<time>\d\d \w{3} (?:\d{4} )?[\d:.]{8,12}) (?P<level>[-.*#]) ",
            example="1:M 02 Jan 2027 03:04:05.678 # Can't save in background",
        ),
    ),
    "compiler": Format(
        Regex(
            r"\S{1,400}?(?::\d{1,7}(?::\d{1,5})?:(?: \d{1,7}:\d{1,5})?"
            r"|\(\d{1,7}(?:,\d{1,5})?\) ?:) (?=(?:fatal error|error|warning|note)[:\[ ])",
            example="main.c:7:4: error: expected a type",
        ),
    ),
    "uncaught exception": Format(
        Regex(
            r'(?P<crash>Exception in thread "[^"]{0,200}"|Unhandled [Ee]xception[.:]'
            r"|Uncaught(?: \(in promise\))?) (?=[\w.$]{0,200}(?:Error|Exception)\b)",
            example='Exception in thread "main" java.lang.IllegalStateException',
        ),
    ),
    "service or status as a leading field": Format(
        Regex(
            r"(?:(?:service|svc|app)=(?P<service>[A-Za-z][\w.-]{0,62}+)"
            r"|(?:http_)?status(?:_code)?=(?P<status>[1-5]\d\d))[,:]? (?![\w.]{1,40}=\S*+$)",
            example="status=500 pool exhausted",
        ),
    ),
    "service and status": Format(
        Regex(
            r"(?!(?:error|status|code|http|got|with|and|the|of|took|user|order|job|port|line"
            r"|[a-z]{1,20}(?:ed|ing)) )"
            rf"(?P<service>[a-z][a-z0-9-]{{1,40}}+) (?P<status>{BARE_STATUS}) ",
            example="checkout 500 Connection is not available",
        ),
    ),
}
_FORMATS = Sieve(((row.regex.source, row) for row in FORMATS.values()), at_start=True)


def read_format(text: str) -> Line | None:
    """Take off the first header of the table that `text` starts with."""
    for regex, wraps in _FORMATS(text):
        if match := regex.match(text):
            return line_from_groups(match, headed=not wraps)
    return None


def line_from_groups(match: Match, *, headed: bool = True) -> Line:
    """The line that a header's named groups describe."""
    group = match.groupdict().get
    level = read_level(group("level") or ("error" if group("crash") else None))
    priority = syslog_level(int(match["priority"])) if group("priority") else None
    status, message = group("status") or "", group("message")
    return Line(
        match.string[match.end() :] if message is None else message,
        level or (None if priority == "info" else priority),
        group("service"),
        int(status) if status.isdecimal() and len(status) < 10 else None,
        group("time"),
        group("source") or "",
        headed=headed,
        default_level="info" if priority == "info" else read_level(group("usually")),
    )
