"""Fit the model that finds a ticket's fix, or measure it on threads that it has not seen.

    python benchmarks/fit_fixes.py DATA/fixes.jsonl.gz           # cross-validate
    python benchmarks/fit_fixes.py DATA/fixes.jsonl.gz --write   # replace fixes/weights.json

It learns from three sources, all model-labelled: the synthetic threads in benchmarks/threads, the
synthetic companies in benchmarks/companies, and the real threads that are given. Both commands end
by measuring the shipped weights on benchmarks/threads/kept_back.txt, on which nothing is fitted.
"""

import argparse
import gzip
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import diags
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from ticketknn.fixes import find_remedy
from ticketknn.fixes.comments import read_comment, thread_signs
from ticketknn.fixes.cues import END, START, all_cues
from ticketknn.fixes.finder import LEAST_CHANCE, likeliest_comment
from ticketknn.fixes.scorers import BIAS, UNIT, WEIGHTS_FILE, FixModel, Weights, load_model
from ticketknn.fixes.sentences import Sentence, find_headings, split_sentences
from ticketknn.ticket import Ticket

HERE = Path(__file__).parent
REAL, STEPS, KEPT_BACK = "real", "steps", "kept_back"
FIX, ATTEMPT, FAILED, CAUSE = "F", "A", "X", "C"
FITTED_FILES = ("operations", "software", "chinese", STEPS, "short", "failures")
NEXT_THREAD = re.compile(r"\n\n(?=\S)")
NEXT_COMMENT = re.compile(r"\n(?=\S)")
LABEL = re.compile(r"(?:\A|(?<=\s)\| )([FAXC-]) ")

REAL_WEIGHT = 2
"""Real threads are few, so each counts as this many synthetic ones."""
LOOKALIKE_WEIGHT = 2
"""Lists and commands that are no fix count for more, since someone might run what is quoted."""
LONE_WEIGHT = 0.1
"""A comment that is taken out of its thread counts as this share of a thread of one comment."""
UNKNOWN_WEIGHT = 20
"""This gives a resolution in unknown words a score of about 0.9."""
CUES_C, SIGNS_C = 30, 1
"""The inverse strengths of regularization."""
MOST_CUES = defaultdict(lambda: 2000, fix=6000, failed=1000, heading=500, empty=1500)
"""How many weights each regression keeps, so that the file stays small."""
INNER_FOLDS = 4
SPLITS = 3
"""The real threads' figures move by several points with the split, so they are averaged."""
SCREEN = 270
"""About how many characters of a fix three lines of the screen hold."""

cues_of = cache(all_cues)


class Example(NamedTuple):
    text: str
    label: bool
    weight: float = 1


class Thread(NamedTuple):
    source: str
    comments: list[str]
    fixes: list[int]
    """Which comments state the fix, counting from 0."""
    parts: tuple[tuple[str, str], ...] = ()
    """The label and text of each part of each comment. Only written threads have them."""
    resolution: str | None = None
    phrases: tuple[str, ...] = ()
    """Words of the fix, one of which must reach the screen. Only companies have them."""
    weight: float = 1


def read_threads(name: str) -> Iterator[Thread]:
    """Read a file of benchmarks/threads, whose README gives the format."""
    text = (HERE / "threads" / f"{name}.txt").read_text(encoding="utf-8")
    for block in NEXT_THREAD.split(text.strip()):
        comments = [read_parts(comment) for comment in NEXT_COMMENT.split(block)]
        texts = ["".join(text for _, text in parts) for parts in comments]
        fixes = [at for at, parts in enumerate(comments) if FIX in dict(parts)]
        weight = LOOKALIKE_WEIGHT if name == STEPS and not fixes else 1
        yield Thread(name, texts, fixes, tuple(chain(*comments)), weight=weight)


def read_parts(comment: str) -> list[tuple[str, str]]:
    _, *pieces = LABEL.split(comment.replace("\n  ", "\n"))
    return list(zip(pieces[::2], pieces[1::2], strict=True))


def read_list(name: str) -> tuple[tuple[str, str], ...]:
    """Read a file that has one label and one text on each line."""
    (whole,) = read_threads(name)
    return whole.parts


def written_threads() -> list[Thread]:
    return [thread for name in FITTED_FILES for thread in read_threads(name)]


def company_threads(folder: Path) -> Iterator[Thread]:
    for path in sorted(folder.glob("*.json")):
        company = json.loads(path.read_bytes())
        for ticket in company["tickets"]:
            comments = ticket["comments"]
            phrases = tuple(
                phrase
                for page in company["pages"]
                for phrase in page["fix"]
                if ticket["id"] in page["right"] and any(phrase in text for text in comments)
            )
            resolution = ticket.get("resolution")
            yield Thread(path.stem, comments, ticket["fix_comments"], (), resolution, phrases)


def real_threads(path: Path) -> Iterator[Thread]:
    with gzip.open(path) as lines:
        for ticket in map(json.loads, lines):
            yield Thread(REAL, ticket["comments"], ticket["fix"], weight=REAL_WEIGHT)


def regress(
    matrix: Any, names: Sequence[str], examples: list[Example], c: float, most: int | None = None
) -> Weights:
    """Fit a logistic regression, and return its bias and its `most` largest weights."""
    _, labels, counts = zip(*examples, strict=True)
    fitted = LogisticRegression(C=c, solver="liblinear", random_state=0).fit(matrix, labels, counts)
    (weights,) = fitted.coef_
    largest = np.sort(np.argsort(-abs(weights), kind="stable")[:most])
    kept = {BIAS: fitted.intercept_[0]} | {names[at]: weights[at] for at in largest}
    return {name: round(weight * UNIT) for name, weight in kept.items()}


def fit_cues(tasks: dict[str, list[Example]], vocabulary: set[str]) -> dict[str, Weights]:
    """Fit one regression over cues for each task. They share their texts, which are read once."""
    texts = dict.fromkeys(example.text for task in tasks.values() for example in task)
    rows = {text: row for row, text in enumerate(texts)}
    names = sorted(vocabulary)
    matrix = CountVectorizer(analyzer=cues_of, vocabulary=names).transform(texts)
    matrix = diags([(len(cues_of(text)) or 1) ** -0.5 for text in texts]) @ matrix
    return {
        name: regress(matrix[[rows[e.text] for e in task]], names, task, CUES_C, MOST_CUES[name])
        for name, task in tasks.items()
    }


def shared_cues(threads: list[Thread]) -> set[str]:
    """Return the cues that occur in two comments, and whose words all occur in synthetic ones.

    The second condition keeps names from the real threads out of the weights. The list of headings
    has most of its words only once, so all of its cues are kept.
    """
    counts = Counter(cue for t in threads for text in t.comments for cue in cues_of(text))
    synthetic = (cues_of(text) for t in threads if t.source != REAL for text in t.comments)
    allowed = {START}.union(*synthetic)
    shared = {cue for cue, n in counts.items() if n > 1 and allowed.issuperset(cue.split())}
    return shared.union(*(cues_of(text) for _, text in read_list("headings")))


def fit_comments(threads: list[Thread]) -> FixModel:
    """Fit the six regressions that read one comment."""

    def examples(among: list[Thread], label: Callable[[Thread, int], bool]) -> list[Example]:
        return [
            Example(text, label(t, at), t.weight)
            for t in among
            for at, text in enumerate(t.comments)
        ]

    parts = [part for thread in threads for part in thread.parts]
    stating = [Example(text, label in (FIX, ATTEMPT)) for label, text in parts]
    stating += examples([t for t in threads if not t.parts], lambda t, at: at in t.fixes)
    tasks = {
        "failed": [Example(text, label == FAILED) for label, text in parts]
        + [Example(c, False) for t in threads if t.fixes for c in t.comments[max(t.fixes) :]],
        "fix": stating,
        "leading": examples(threads, lambda t, at: at + 1 in t.fixes),
        "following": examples(threads, lambda t, at: at - 1 in t.fixes),
        "unsolved": examples(threads, lambda t, _: not t.fixes),
        "heading": [Example(text, label == FIX) for label, text in read_list("headings")]
        + [
            Example(heading.words, example.label, example.weight)
            for example in stating
            for heading in find_headings(split_sentences(example.text))
        ],
    }
    return FixModel(**fit_cues(tasks, shared_cues(threads)), empty={}, thread={})


@cache
def fit_empty() -> Weights:
    """Fit the regression for resolutions. A fix or a cause from a thread would be a telling one."""
    examples = [Example(text, label != FIX) for label, text in read_list("resolutions")]
    parts = (part for thread in written_threads() for part in thread.parts)
    examples += [Example(text, False) for label, text in parts if label in (FIX, CAUSE)]
    # A resolution with no known cue, such as one in another language, must count as telling.
    examples.append(Example("", False, UNKNOWN_WEIGHT))
    vocabulary = set().union(*(cues_of(example.text) for example in examples))
    return fit_cues({"empty": examples}, vocabulary - {END, f"{START} {END}"})["empty"]


def refuted(threads: list[Thread]) -> Iterator[Thread]:
    """Make threads without a fix, by answering a written thread's fix with a report of failure.

    Few threads have such an exchange, and it is the one in which a quotation would do most harm.
    """
    solved = [t for t in threads if t.parts and len(t.fixes) == 1]
    failures = [text for t in threads for label, text in t.parts if label == FAILED]
    for thread, failure in zip(solved, failures, strict=False):
        yield Thread(thread.source, [*thread.comments[: thread.fixes[0] + 1], failure], [])


def lone_comments(threads: list[Thread]) -> Iterator[Thread]:
    """Make a thread of each comment of the real threads and the companies.

    Trackers have many threads of one comment, and these sources have almost none with a fix.
    """
    for t in threads:
        for at, text in enumerate(() if t.parts else t.comments):
            yield Thread(t.source, [text], [0] if at in t.fixes else [], weight=LONE_WEIGHT)


def fit(threads: list[Thread]) -> FixModel:
    """Fit the whole model.

    The regression over a thread's signs must learn how far to trust the others on text that is new
    to them. So each thread's signs come from regressions that were fitted without it.
    """
    rows, examples = [], []
    for fold in range(INNER_FOLDS):
        model = fit_comments([t for at, t in enumerate(threads) if at % INNER_FOLDS != fold])
        unseen = threads[fold::INNER_FOLDS]
        for t in (*unseen, *refuted(unseen), *lone_comments(unseen)):
            rows += thread_signs([read_comment(text, model) for text in t.comments])
            examples += [Example(c, at in t.fixes, t.weight) for at, c in enumerate(t.comments)]
    table = pd.DataFrame(rows, dtype=float).sort_index(axis="columns")
    signs = regress(table, table.columns, examples, SIGNS_C)
    return fit_comments(threads)._replace(empty=fit_empty(), thread=signs)


def judge(thread: Thread, model: FixModel) -> dict[str, Any]:
    ticket = Ticket("T", comments=tuple(thread.comments), resolution=thread.resolution)
    best, shown = likeliest_comment(ticket, model), find_remedy(ticket, model)
    on_screen = shown.text[:SCREEN] if shown else ""
    steps = [split_sentences(text) for label, text in thread.parts if label == FIX]

    def is_quoted(sentences: list[Sentence]) -> bool:
        return all(sentence.words in shown.text for sentence in sentences)

    return {
        "source": thread.source,
        "has": bool(thread.fixes),
        "score": best.score if best else 0,
        "right": bool(best and best.comment and best.comment - 1 in thread.fixes),
        "last": len(thread.comments) - 1 in thread.fixes,
        "shown": any(p in on_screen for p in thread.phrases) if thread.phrases else None,
        "whole": any(map(is_quoted, steps)) if shown and steps else None,
    }


def cross_validate(threads: list[Thread], seed: int) -> pd.DataFrame:
    """Judge each company, with a share of the real threads and of the steps, by all the rest."""
    real, steps = ([t for t in threads if t.source == source] for source in (REAL, STEPS))
    random.Random(seed).shuffle(real)
    random.Random(seed).shuffle(steps)
    companies = sorted({t.source for t in threads} - {REAL, *FITTED_FILES})
    marks = []
    for fold, company in enumerate(companies):
        unseen = [t for t in threads if t.source == company]
        unseen += real[fold :: len(companies)] + steps[fold :: len(companies)]
        model = fit([t for t in threads if t not in unseen])
        marks += [judge(thread, model) for thread in unseen]
    return pd.DataFrame(marks)


def figures(marks: pd.DataFrame, least: float = LEAST_CHANCE, splits: int = SPLITS) -> pd.Series:
    quoted = marks[marks.score >= least]
    return pd.Series(
        {
            "threads": len(marks) / splits,
            "with a fix": marks.has.sum() / splits,
            "recall": quoted.right.sum() / marks.has.sum(),
            "precision": quoted.right.mean(),
            "quoted without a fix": (marks.score >= least)[~marks.has].mean(),
            "quoted whole": marks.whole.astype(float).mean(),
            "on screen": marks.shown.astype(float).mean(),
            "last comment's recall": marks["last"].sum() / marks.has.sum(),
        }
    )


def report(marks: pd.DataFrame) -> None:
    tables = [marks.groupby("source").apply(figures)]
    for name, group in marks.groupby(
        marks.source.where(marks.source.isin([REAL, STEPS]), "companies")
    ):
        cuts = {least: figures(group, least) for least in (0.3, 0.35, 0.4, 0.45, 0.5, 0.6)}
        tables.append(pd.DataFrame(cuts).T.rename_axis(f"{name}, by least chance"))
        bands = pd.cut(group.score, [0, 0.2, 0.4, 0.6, 0.8, 1]).rename(f"{name}, by score")
        tables.append(group.groupby(bands, observed=True).right.agg(["size", "mean"]))
    print(*(table.round(3).to_string() for table in tables), sep="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("real", type=Path)
    parser.add_argument("--companies", type=Path, default=HERE / "companies")
    parser.add_argument("--write", action="store_true")
    args = parser.parse_args()
    threads = [*written_threads(), *company_threads(args.companies), *real_threads(args.real)]
    if args.write:
        text = json.dumps(
            fit(threads)._asdict(), ensure_ascii=False, indent=0, separators=(",", ":")
        )
        WEIGHTS_FILE.write_text(text + "\n", encoding="utf-8")
    else:
        report(pd.concat([cross_validate(threads, n) for n in range(SPLITS)], ignore_index=True))
    kept_back = pd.DataFrame(judge(thread, load_model()) for thread in read_threads(KEPT_BACK))
    print(f"\n{KEPT_BACK}", figures(kept_back, splits=1).dropna().round(3).to_string(), sep="\n")


if __name__ == "__main__":
    main()
