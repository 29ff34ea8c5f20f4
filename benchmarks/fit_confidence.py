"""Fit the confidence, and write it to ticketknn/search/calibrations.json.

    python benchmarks/fit_confidence.py DATA WORK LOGHUB [--model multilingual]

The examples come from three kinds of history:
- the synthetic companies and look-alikes in this folder, some also buried in a real tracker
- public trackers, with their marked duplicates
- real logs, with half of their errors quoted in tickets, which gives real near misses

Each source is then scored with a fit on all the others. With --model, only the first and the
last kind are used, since embedding the trackers with a larger model takes hours.
"""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from calibrating import Example, fit_calibration, observe
from companies import COMPANIES, LOOKALIKES, Company, answer
from trackers import Tracker, arguments, read_trackers

from ticketknn import History, Options, Query, Ticket
from ticketknn.features.models import DEFAULT, model_name
from ticketknn.index.statistics import evenly
from ticketknn.logs import LogFormat, open_log, read_events
from ticketknn.search.confidence import FITTED, verdict_for
from ticketknn.search.profile import shipped
from ticketknn.search.snapshot import Snapshot

TRACKER_QUERIES = {"line": 400, "ticket": 200, "title": 100, "lone": 60}
BURIED_COMPANIES = 2
MOST_TEMPLATES = 60
WEIGHTS = {"pages": 1.0, "look-alikes": 0.5, "buried": 1.0, "trackers": 0.5, "logs": 0.2}
BINS = (0, 0.1, 0.35, 0.5, 0.7, 0.9, 1)

Asked = tuple[str, str, bool, list[Example]]
"""A query's kind of source, its source, whether it has a precedent, and its candidates."""


def examples(snapshot: Snapshot, query: Query, rows: list[int], options: Options) -> list[Example]:
    right = set(snapshot.column("family")[rows].tolist())
    return observe(snapshot, query, options, shipped(DEFAULT), right)


def from_company(kind: str, company: Company, history: History) -> Iterator[Asked]:
    snapshot = history.engine.snapshot()
    for page in company.pages:
        query = Query(page.get("text") or "")
        if page.get("stdin"):
            queries = [row.result.query for row in answer(history, page).rows]
            roots = [q for q in queries if page.get("root", "") in q.text]
            if not roots:
                continue
            query = replace(roots[0], logged=True)
        rows = list(snapshot.rows([("", id_) for id_ in page["right"]]).values())
        yield kind, company.path.stem, bool(rows), examples(snapshot, query, rows, Options())


def buried(company: Company, tracker: Tracker) -> History:
    """A company's tickets among a tracker's, so that a large history need not mean a tracker."""
    history = History.open(company.work / f"{company.path.stem}-in-{tracker.name}.db")
    history.save([*tracker.tickets, *company.tickets])
    return history


def from_tracker(tracker: Tracker) -> Iterator[Asked]:
    whole = tracker.snapshot
    for task, most in TRACKER_QUERIES.items():
        cases = tracker.cases(task)
        cases = [cases[i] for i in evenly(np.arange(len(cases)), most)]
        for case in cases:
            keys = [tracker.tickets[row].key for row in tracker.duplicates(case.row)]
            rows = list(whole.rows(keys).values())
            found = examples(whole, case.query, rows, tracker.options(case, 1))
            yield "trackers", tracker.name, bool(rows), found


def from_log(path: Path, company: Company) -> Iterator[Asked]:
    """Every second template is quoted in a ticket of the company's. Each is then asked for."""
    with path.with_suffix(".templates.csv").open() as labels, open_log(path) as stream:
        templates = [row["EventId"] for row in csv.DictReader(labels)]
        texts = defaultdict(list)
        for event in read_events(stream, LogFormat()):
            texts[templates[event.line - 1]].append(event.text)
    chosen = list(texts)[:MOST_TEMPLATES]
    quoting = [
        Ticket(name, "Host is unhealthy", f"It logs: {texts[name][0]}") for name in chosen[::2]
    ]
    with History.open(company.work / f"{path.stem}-{company.model or 'default'}.db") as history:
        history.save([*company.tickets[:60], *quoting], model=company.model)
        snapshot = history.engine.snapshot()
        for name in chosen:
            rows = list(snapshot.rows([("", name)]).values())
            query = Query(texts[name][-1], logged=True)
            yield "logs", "loghub", bool(rows), examples(snapshot, query, rows, Options())


def gather(trackers: list[Tracker], work: Path, loghub: Path, model: str | None) -> Iterator[Asked]:
    companies = [Company(path, work, model) for path in COMPANIES]
    for company in companies:
        yield from from_company("pages", company, company.history)
    for company in (Company(path, work, model) for path in LOOKALIKES):
        yield from from_company("look-alikes", company, company.history)
    for number, path in enumerate(sorted(loghub.glob("*.log"))):
        yield from from_log(path, companies[number % len(companies)])
    if not model:
        smallest = min(trackers, key=lambda tracker: tracker.path.stat().st_size)
        for company in companies[:BURIED_COMPANIES]:
            yield from from_company("buried", company, buried(company, smallest))
        for tracker in trackers:
            yield from from_tracker(tracker)


def weighed(asked: list[Asked]) -> list[Example]:
    return [
        e._replace(weight=e.weight * WEIGHTS[kind]) for kind, _, _, found in asked for e in found
    ]


def cross_validate(asked: list[Asked]) -> pd.DataFrame:
    """Each query's surest candidate, by a fit that saw nothing of the query's source."""
    rows = []
    for source in dict.fromkeys(source for _, source, _, _ in asked):
        fitted = fit_calibration(weighed([x for x in asked if x[1] != source]))
        for kind, _, has_precedent, found in (x for x in asked if x[1] == source and x[3]):
            chances = [fitted.chance(fitted.reading, e.voice, e.signs) for e in found]
            best = found[np.argmax(chances)]
            shown = verdict_for(max(chances), best.voice) != "weak"
            rows.append((kind, has_precedent, max(chances), best.right, shown))
    return pd.DataFrame(rows, columns=["kind", "precedent", "confidence", "right", "shown"])


def report(table: pd.DataFrame) -> None:
    found = (table.right & table.shown)[table.precedent].groupby(table.kind).mean()
    new = (~table.shown)[~table.precedent].groupby(table.kind).mean()
    print(pd.DataFrame({"found": found, "called new": new}).round(2), end="\n\n")
    bins = pd.cut(table.confidence, BINS, include_lowest=True)
    shares = table.groupby([bins, "kind"], observed=True).right.agg(["mean", "size"])
    print(shares.round(2).unstack().to_string())


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("loghub", type=Path, help="the folder of Loghub's logs and templates")
    parser.add_argument("--model")
    options = parser.parse_args()
    asked = list(gather(read_trackers(options), options.work, options.loghub, options.model))
    report(cross_validate(asked))
    fitted = fit_calibration(weighed(asked))
    written = json.loads(FITTED.read_bytes())
    name = model_name(options.model or DEFAULT)
    written[name] = {"glance": dict(fitted.glance), "reading": dict(fitted.reading)}
    for calibration in written.values():  # only the default model has seen large histories
        for stage, regression in calibration.items():
            regression["size"] = written[DEFAULT][stage]["size"]
    FITTED.write_text(json.dumps(written, indent=2) + "\n")


if __name__ == "__main__":
    main()
