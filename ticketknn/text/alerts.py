"""Read alerts as their name, labels and summary, leaving out the template that they came in.

All the alerts of a company share one template, so its words are no evidence of similarity.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ticketknn.text.controls import clean
from ticketknn.text.levels import Level, read_level
from ticketknn.text.regex import Regex
from ticketknn.text.services import service_name

DEEPEST_ALERT = 12
"""How many lists and objects are opened in search of alerts."""
HEADLINE_REACH = 500
"""A message is an alert's only if a headline stands within this many characters."""
LONGEST_SENDER = 4
"""How many words chat puts above a message, as in "Grafana APP 3:04 PM"."""

SERVICE_LABELS = (
    *("service", "service_name", "app", "application", "app_kubernetes_io_name"),
    *("deployment", "statefulset", "container", "component", "job"),
)
ROUTING_LABELS = frozenset(
    {"alertname", "severity", "priority", "team", "owner", "env", "environment"}
    | {"cluster", "region", "zone", "datacenter", "namespace", "instance", "pod", "uid", "job"}
    | {"endpoint", "prometheus", "monitor", "replica", "receiver", "page", "tier", "ref_id"}
    | {"grafana_folder", "datasource_uid", "metrics_path", "alertstate", "channel"}
)
"""These labels say whom to page or which replica it was, and not what went wrong."""
SUMMARY_KEYS = ("summary", "title", "description", "message", "details", "error", "摘要", "描述")
NOT_FIRING = ("resolved", "recovered", "ok", "normal", "inactive", "pending")

NO_SUBJECT = Regex(
    r"exporter|kube-state-metrics|kubelet|prometheus|blackbox|^(?:app|main|[\d.]++)$",
    example="kubelet",
)
"""A label's value that names only what did the measuring, or nothing at all."""
LINK = Regex(
    r"<https?://[^|>\s]{0,2000}+\|?([^>\n]{0,200}+)>|https?://\S++", example="https://a.example/b"
)
HEADLINE = Regex(
    r"\[(?:[A-Z]\w{1,20}\] (?=Triggered|Recovered))?"
    r"(?P<state>FIRING|RESOLVED|Firing|Resolved|Alerting|Triggered|Recovered)"
    r"(?:(?:: ?\d| on )[^\]]{0,200})?[\]:][*: ]{0,9}+(?P<title>.*)",
    example="[FIRING:2] QueueBacklog (billing critical)",
)
NAME_LABEL = Regex(r"(?m)^[ •*-]{0,9}+alertname ?[=:]", example=" - alertname = QueueBacklog")
SECTION = Regex(
    r"(?i:(?:\[\d{1,6}\] |alerts )?(?P<state>firing|resolved)"
    r"|(?P<heading>labels|annotations|details))(?::|$)",
    example="Labels:",
)
KEY_AND_VALUE = Regex(
    r"(?P<key>[\w.一-鿿-]{1,60}+)(?: {0,30}= ?|[:：] {0,30}(?!/))(?P<value>.*)", example="team = db"
)
INLINE_LABEL = Regex(r'(\w{1,60}+) ?= ?(?:"([^"]*+)"|([^\s,;)}]++))', example='queue="mail"')
DECORATION = Regex(r"^(?:[\s>•·*-]|:\w{1,30}:)++|\*++|`", example=" • *")
TEMPLATE_LINE = Regex(
    r"(?i:\d{1,6} alerts? for |(?:source|silence|acknowledge|dashboard|panel|graph"
    r"|runbook\w{0,4}|values?|start(?:s|ed)(?: at)?|ends at|view|sent by|alertmanager|grafana"
    r"|view \w{1,12})\b(?::| ?\||$| in | v\d))",
    example="Silence: https://alerts.example/new",
)


class Alert(NamedTuple):
    """One instance of an alerting rule."""

    name: str
    labels: Mapping[str, str]
    summary: str = ""
    """The summary and the description, each on a line of its own."""
    firing: bool = True
    stamp: str | None = None
    """When it began, as that was written."""

    @property
    def service(self) -> str | None:
        """The service that is in trouble, which is never the exporter that measured it.

        A container that its pod is not named after may be a sidecar, so the pod's name is taken.
        """
        labels, pod = dict(self.labels), self.labels.get("pod")
        if pod and labels.get("container", "") not in pod and not NO_SUBJECT.search(pod):
            labels["container"] = pod
        names = map(labels.get, SERVICE_LABELS)
        name = next((name for name in names if name and not NO_SUBJECT.search(name)), None)
        return service_name(name or "") or None

    @property
    def level(self) -> Level:
        """A firing alert is a warning or an error. It is never fatal, as "critical" is routine."""
        if not self.firing:
            return "info"
        return "warn" if read_level(self.labels.get("severity")) in ("info", "warn") else "error"

    @property
    def text(self) -> str:
        """The name and the summary, and then the labels that add to these and to the service."""
        said = ": ".join(filter(None, (self.name, self.summary)))
        values = (
            value
            for key, value in self.labels.items()
            if key not in ROUTING_LABELS and not key.startswith("__") and value not in said
        )
        values = (value for value in values if service_name(value) != self.service)
        telling = (value for value in dict.fromkeys(values) if not NO_SUBJECT.search(value))
        return "\n".join(filter(None, (said, _without_links(" ".join(telling)))))


def read_alerts(text: str) -> list[Alert]:
    """The alerts in Alertmanager's, Prometheus's or Grafana's JSON, or in a chat message or e-mail.

    Text that holds no alert gives an empty list, at almost no cost.
    """
    may_be_json = '"alertname"' in text or '"ruleName"' in text or '"evalMatches"' in text
    if may_be_json and (alerts := list(_in_json(_parse_json(text), DEEPEST_ALERT))):
        return alerts
    if text.lstrip().startswith(("{", "[{")):
        return []
    if HEADLINE.search(text, 0, HEADLINE_REACH) or (
        "alertname" in text and NAME_LABEL.search(text)
    ):
        return _in_message(clean(text))
    return []


def is_alert_line(line: str) -> bool:
    """Whether a line is a headline, a heading or a field of an alert's message."""
    line = DECORATION.sub("", line).strip()
    return bool(HEADLINE.search(line) or SECTION.match(line) or KEY_AND_VALUE.match(line))


def _parse_json(text: str) -> Any:
    """The document in a text, which a ticket may have put under a sentence or in a code block."""
    start = max(text.find("{"), 0)
    if text[:start].rstrip().endswith("["):
        start = text.rindex("[", 0, start)
    try:
        return json.JSONDecoder(strict=False).raw_decode(text, start)[0]
    except (ValueError, RecursionError):
        return None


def _in_json(document: Any, depth: int) -> Iterator[Alert]:
    if isinstance(document, list) and depth:
        for item in document:
            yield from _in_json(item, depth - 1)
    elif isinstance(document, dict) and depth:
        inner = (document.get(key) for key in ("alerts", "data", "groups", "rules"))
        if alerts := [alert for part in inner for alert in _in_json(part, depth - 1)]:
            yield from alerts
        elif alert := _from_record(document):
            yield alert


def _from_record(record: dict[str, Any]) -> Alert | None:
    """Read one alert, or failing that a group's common parts, or Grafana's older notification."""
    labels = _strings(record.get("labels") or record.get("commonLabels") or record.get("tags"))
    notes = _strings(record.get("annotations") or record.get("commonAnnotations"))
    if is_older := "ruleName" in record or "evalMatches" in record:
        name = str(record.get("ruleName") or record.get("title", ""))
        labels["alertname"] = headline["title"] if (headline := HEADLINE.match(name)) else name
        notes = _strings(record) | {"title": ""}
    is_alert = is_older or {"startsAt", "activeAt", "annotations", "commonLabels"} & record.keys()
    if not (is_alert and labels.get("alertname")):
        return None
    state = str(record.get("status") or record.get("state")).lower()
    stamp = record.get("startsAt") or record.get("activeAt")
    summary = _summary([notes.get(key, "") for key in SUMMARY_KEYS])
    name = clean(labels["alertname"])
    return Alert(name, labels, summary, state not in NOT_FIRING, str(stamp) if stamp else None)


def _strings(mapping: Any) -> dict[str, str]:
    items = mapping.items() if isinstance(mapping, dict) else ()
    return {key.lower(): clean(str(value)) for key, value in items if isinstance(value, str | int)}


def _without_links(text: str) -> str:
    return " ".join(LINK.sub(lambda link: link[1] or "", text).split())


def _summary(parts: list[str]) -> str:
    """The parts without their links, and without those that only repeat another or dump values."""
    lines = dict.fromkeys(_without_links(part.partition("VALUE = ")[0]) for part in parts)
    first = list(lines)[: len(SUMMARY_KEYS)]
    return "\n".join(x for x in lines if x and not any(x in y and x != y for y in first))


class _Instance:
    """What a message says of one instance of an alert."""

    def __init__(self, firing: bool) -> None:
        self.firing = firing
        self.labels: dict[str, str] = {}
        self.notes: list[str] = []


def _in_message(text: str) -> list[Alert]:
    """Read a message line by line. A headline starts a group, and "Labels:" starts an instance."""
    groups: list[tuple[str, list[_Instance]]] = [("", [_Instance(True)])]
    firing, section = True, ""
    for raw in text.split("\n"):
        line = DECORATION.sub("", raw).strip()
        instances = groups[-1][1]
        if headline := HEADLINE.search(line):
            firing, section = headline["state"].lower() not in NOT_FIRING, ""
            groups.append((headline["title"], [_Instance(firing)]))
        elif heading := SECTION.match(line):
            firing = heading["state"].lower() == "firing" if heading["state"] else firing
            section = (heading["heading"] or "").lower()
            if section == "labels" and "alertname" in instances[-1].labels:
                instances.append(_Instance(firing))
            if not instances[-1].labels:
                instances[-1].firing = firing
            _read_field(line[heading.end() :].strip(), section, instances[-1])
        elif not TEMPLATE_LINE.match(line):
            _read_field(line, section, instances[-1])
    if "alertname" not in groups[0][1][0].labels:
        above = groups.pop(0)[1][0].notes  # the sender and the time, or a person's own sentences
        for _, instances in groups[:1]:
            instances[0].notes += [note for note in above if len(note.split()) > LONGEST_SENDER]
    return [_from_instance(title, each) for title, instances in groups for each in instances]


def _read_field(line: str, section: str, instance: _Instance) -> None:
    pair = KEY_AND_VALUE.match(line)
    key = pair["key"].lower() if pair else ""
    inline = _inline_labels(line)
    if pair and key in (*SUMMARY_KEYS, "alert"):
        instance.notes.append(pair["value"])
    elif len(inline) > 1 and INLINE_LABEL.match(line.lstrip("{(")):
        instance.labels |= inline
    elif pair and (section == "labels" or (section != "annotations" and " " not in pair["value"])):
        instance.labels[key] = pair["value"].strip('"')
    elif not (pair and section == "annotations"):
        instance.notes.append(line)


def _inline_labels(text: str) -> dict[str, str]:
    return {name: quoted or bare for name, quoted, bare in INLINE_LABEL.findall(text)}


def _from_instance(title: str, instance: _Instance) -> Alert:
    """A headline is the name, and then the values of the labels that the group has in common."""
    name, _, rest = title.partition("(")
    common, _, after = rest.partition(")")
    labels = _inline_labels(title) | instance.labels
    name = labels.get("alertname") or _without_links(INLINE_LABEL.sub("", name)).strip(" {},")
    notes = [INLINE_LABEL.sub("", after).strip(" -:–—"), *instance.notes]
    if not labels:
        values = [value for value in common.split() if not read_level(value)]
        labels = {f"label {number}": value for number, value in enumerate(values, 1)}
    return Alert(name, labels, _summary(notes), instance.firing)
