"""Find what is wrong in the state that `kubectl describe`, `kubectl get` or `systemctl` prints."""

from dataclasses import dataclass, field
from typing import TypeAlias

from ticketknn.text.chatter import is_closing
from ticketknn.text.failures import reads_like_failure, reports_failure
from ticketknn.text.levels import Level
from ticketknn.text.regex import Regex

Record: TypeAlias = dict[str, str | None]
Findings: TypeAlias = dict[int, list[Record]]
"""Log records, by the index of the line of the report where each begins."""

HARMLESS_REASONS = ("", "Completed", "ContainerCreating", "PodInitializing")
STATE_FIELDS = ("Reason", "Exit Code", "Message")

FIELD = Regex(
    r"(?P<indent> *+)(?P<key>[\w][\w ./-]{0,253}+):(?:\s++(?P<value>.*)|$)",
    example="  State: Waiting",
)
COLUMN_GAP = Regex(r"\s{2,}+", example="  ")
EVENT_ROW = Regex(
    r"\s*+(?:\S{1,253}+(?: \([^()]{1,40}\))?\s{2,}+){0,2}?(?P<type>Normal|Warning)\s{2,}+"
    r"(?P<reason>[A-Z]\w{1,60}+)\s++(?:[a-z]{1,40}/(?P<name>\S{1,253}+)\s)?(?P<rest>.*)",
    example="2m    Warning   FailedMount   pod/cart-0   MountVolume.SetUp failed",
)
POD_ROW = Regex(
    r"(?:[a-z0-9-]{1,63}+ {2,}+)?(?:pod/)?(?P<name>[a-z][a-z0-9.-]{0,253}+) {2,}+"
    r"(?P<ready>\d{1,4})/(?P<wanted>\d{1,4}) {2,}+"
    r"(?:(?P<status>[A-Z][\w:/]{1,60}+)|\d{1,4} {2,}+\d{1,4}) {2,}+(?=\d{1,5}(?:[smhdy ]|$))",
    example="cart-0   0/1   CrashLoopBackOff   5 (2m ago)   10m",
)
"""A deployment's row is like a pod's, but has two counts in place of a status."""
CONDITION_ROW = Regex(
    r"\s++(?P<type>[A-Z]\w{1,60}+)\s{2,}+(?P<status>True|False|Unknown)\s{2,}+(?P<rest>\S.*)",
    example="  DiskPressure   True   KubeletHasDiskPressure   kubelet has disk pressure",
)
BAD_CONDITION = Regex(
    r"Pressure|Unavailable|Fail|Problem|Deadlock|Readonly|Frequent|Corrupt|Limited",
    example="DiskPressure",
)
"""A condition with such a name is bad when it is true. The others are bad when they are not."""
UNIT_RESULT = Regex(r"\((?:Result: [\w-]{1,30}|code=[^()]{1,60})\)", example="(Result: oom-kill)")


@dataclass(slots=True)
class _Field:
    """A line of the form `key: value`, and the fields that are indented under it."""

    number: int
    depth: int
    value: str
    fields: dict[str, "_Field"] = field(default_factory=dict)

    def get(self, key: str) -> str:
        return self.fields[key].value if key in self.fields else ""


def _record(level: Level, service: str | None, *lines: str) -> Record:
    return {"level": level, "service": service, "message": "\n".join(filter(None, lines))}


def read_row(line: str, service: str | None = None) -> list[Record] | None:
    """The record for a row of Kubernetes' events, pods or deployments. None for other lines."""
    if event := EVENT_ROW.match(line):
        cells = COLUMN_GAP.compiled.split(event["rest"].strip())
        message = max(cells[-1:] + cells[2:], key=len)
        is_warning = event["type"] == "Warning"
        if is_warning and not reads_like_failure(message):
            message = f"{event['reason']}: {message}"
        return [_record("warn" if is_warning else "info", event["name"] or service, message)]
    if pod := POD_ROW.match(line):
        status = pod["status"] or "Running"
        if status == "Running" and int(pod["ready"]) < int(pod["wanted"]):
            status = "Running, but not ready"
        is_well = status in ("Running", "Succeeded", "Terminating", *HARMLESS_REASONS)
        return [_record("info" if is_well else "warn", pod["name"], f"Status: {status}")]
    return None


def read_description(lines: list[str]) -> Findings | None:
    """The failed states, bad conditions and events of one object that kubectl describes."""
    top = _outline(lines)
    if not {"Namespace", "Labels", "Events", "State", "Last State"} & top.fields.keys():
        return None
    name = top.get("Name") or None
    findings = {
        number: records
        for number, line in enumerate(lines)
        if (records := read_row(line, name) or _read_condition(line, name))
    }
    if top.get("Reason"):
        findings[top.fields["Reason"].number] = [_record("error", name, _state("Status", top))]
    findings |= _failed_containers(top, name)
    findings |= _other_messages(lines, findings, name)
    bad = {n: str(found["message"]) for n, (found,) in findings.items() if found["level"] != "info"}
    causes = [number for number, message in bad.items() if not _is_symptom(message)]
    return {n: found for n, found in findings.items() if n in causes or not (causes and n in bad)}


def _other_messages(lines: list[str], known: Findings, name: str | None) -> Findings:
    """Any kind of object may tell of a failure in a field such as "Message" or "Last Error"."""
    told = "\n".join(str(record["message"]) for (record,) in known.values())
    fields = ((number, FIELD.match(line)) for number, line in enumerate(lines))
    return {
        number: [_record("warn", name, match["value"])]
        for number, match in fields
        if match and match["key"].endswith(("Message", "Error")) and match["value"]
        if reports_failure(match["value"]) and match["value"].strip() not in told
    }


def _outline(lines: list[str]) -> _Field:
    """Nest the fields by their indentation. A line that is no field continues a message."""
    path = [_Field(0, -1, "")]
    for number, line in enumerate(lines):
        match = FIELD.match(line)
        in_message = len(path) > 1 and path[-2].fields.get("Message") is path[-1]
        if in_message and not (match and match["key"][0].isupper() and match["key"] != "Error"):
            path[-1].value += f" {line.strip()}"
        elif match:
            while path[-1].depth >= len(match["indent"]):
                path.pop()
            path.append(_Field(number, len(match["indent"]), (match["value"] or "").strip()))
            path[-2].fields[match["key"]] = path[-1]
    return path[0]


def _failed_containers(parent: _Field, name: str | None) -> Findings:
    """One record for each container, with why it last ended before what it is waiting for."""
    states = [
        (state.number, _state(key, state))
        for key in ("Last State", "State")
        if (state := parent.fields.get(key)) and state.get("Reason") not in HARMLESS_REASONS
    ]
    findings = {states[0][0]: [_record("error", name, *(s for _, s in states))]} if states else {}
    for child in parent.fields.values():
        findings |= _failed_containers(child, name)
    return findings


def _state(key: str, state: _Field) -> str:
    parts = {key: state.value or state.get(key)} | {name: state.get(name) for name in STATE_FIELDS}
    return ", ".join(f"{name}: {value.strip()}" for name, value in parts.items() if value)


def _is_symptom(message: str) -> bool:
    """Whether a finding says only that a container is being retried, as any cause brings about."""
    return is_closing(message.removeprefix("State: Waiting, Reason: "))


def _read_condition(line: str, name: str | None) -> list[Record]:
    row = CONDITION_ROW.match(line)
    if not row or (row["status"] == "True") != bool(BAD_CONDITION.search(row["type"])):
        return []
    cells = COLUMN_GAP.compiled.split(row["rest"].strip())
    reason = ": ".join(cell for cell in cells if not cell[-1].isdigit() or ", " not in cell[:5])
    return [_record("warn", name, f"{row['type']} is {row['status']}: {reason}")]


def read_unit_status(lines: list[str]) -> Findings | None:
    """How a unit of systemd ended, if it has failed or keeps being restarted."""
    fields = [(m["key"], m["value"] or "") for m in map(FIELD.match, lines[1:]) if m]
    active = next((value for key, value in fields if key == "Active"), None)
    if active is None:
        return None
    unit = next(word for word in lines[0].split() if "." in word)
    name = unit.rpartition(".")[0]
    if not (active.startswith("failed") or "Result: " in active):
        return {0: [_record("info", name, f"{unit} is {active.partition(' since ')[0]}")]}
    results = (m[0] for _, value in fields for m in UNIT_RESULT.finditer(value))
    how = " ".join(dict.fromkeys(result for result in results if "SUCCESS" not in result))
    status = next((value.strip('"') for key, value in fields if key == "Status"), "")
    return {0: [_record("error", name, f"{unit}: failed {how}", status)]}
