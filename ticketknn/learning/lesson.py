"""Learn a history's own profile from its earlier cases, and try it on its later ones."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

from ticketknn.features.threads import parallel_map
from ticketknn.learning.cases import Case, Task, read_cases
from ticketknn.learning.labels import Labels, read_labels
from ticketknn.learning.replay import rank_of, replay
from ticketknn.learning.rescaling import UNCHANGED, Outcome, find_outcomes, fit_scale, surprise
from ticketknn.learning.scores import Score
from ticketknn.learning.weighing import Pairs, find_pairs, fit_ranking
from ticketknn.results import Progress, unwatched
from ticketknn.search.learnt import Learnt
from ticketknn.search.profile import Profile, shipped
from ticketknn.search.question import Question, ask
from ticketknn.search.snapshot import Snapshot

Asked = tuple[Case, dict[Task, Question]]

LEAST_CASES = 30
"""With fewer cases that have a right answer, no gain could be told from luck."""
MOST_CASES = 600
MOST_RESCALING = 160
"""The confidence has two numbers to fit, so about this many cases are enough for it."""
LATER_SHARE = 0.35
DEPTH = 10
SURE = NormalDist().inv_cdf(0.95)
"""A gain or a loss is real if it is this many standard errors from none."""


class Trial(NamedTuple):
    """How both profiles did on the later queries of one task."""

    queries: int
    shipped: Score
    learnt: Score


class Lesson(NamedTuple):
    answered: int
    """The cases with a right answer: tickets with an earlier duplicate, and confirmed matches."""
    earlier: int
    later: int
    """How many cases the profile was fitted on, and how many were kept back for the trials."""
    trials: dict[Task, Trial]
    """Empty if there was too little to learn from."""
    adopted: Learnt | None
    """The history's new profile, if it won the trials."""


def learn(snapshot: Snapshot | None, progress: Progress = unwatched) -> Lesson:
    """Fit a profile on the earlier cases, and try it on the later ones.

    A profile that wins is fitted again, on all the cases. Nothing is stored here.
    """
    if not snapshot:
        return Lesson(0, 0, 0, {}, None)
    labels = read_labels(snapshot)
    cases = read_cases(snapshot, labels, MOST_CASES)
    answered = [place for place, case in enumerate(cases) if case.right]
    if len(answered) < LEAST_CASES:
        return Lesson(len(answered), 0, 0, {}, None)
    cut = answered[round(len(answered) * (1 - LATER_SHARE))]
    start = shipped(snapshot.embedder.model.name)
    asked = _ask(snapshot, cases, progress)
    earlier, later = asked[:cut], asked[cut:]
    pairs = _pairs(snapshot, earlier, start)
    ranking = fit_ranking(pairs, start)
    stride = len(cases) // MOST_RESCALING + 1
    past, coming = (_outcomes(snapshot, some, ranking, stride) for some in (earlier, later))
    helps = bool(coming) and surprise(coming, *fit_scale(past)) < surprise(coming, *UNCHANGED)

    def learnt(ranking: Profile, outcomes: list[Outcome]) -> Learnt:
        slope, shift = fit_scale(outcomes) if helps else UNCHANGED
        now, model = datetime.now(UTC), snapshot.embedder.model.fingerprint
        return Learnt(ranking.weights, ranking.priors, slope, shift, len(cases), now, model)

    profiles = start, learnt(ranking, past).applied_to(start)
    ranks = _ranks(snapshot, labels, later, profiles, progress)
    trials = {
        task: Trial(len(found), *map(Score.of, zip(*found, strict=True)))
        for task, found in ranks.items()
    }
    adopted = None
    if wins(list(ranks.values())):
        adopted = learnt(fit_ranking(pairs + _pairs(snapshot, later, start), start), past + coming)
    return Lesson(len(answered), len(earlier), len(later), trials, adopted)


def wins(tasks: Sequence[Sequence[Sequence[float]]]) -> bool:
    """Whether the learnt profile is surely better overall, and surely worse in no task.

    Each task has a pair of ranks for each query: the shipped profile's, and the learnt one's.
    """
    gains = [[1 / learnt - 1 / start for start, learnt in ranks] for ranks in tasks]

    def is_real(changes: list[float]) -> bool:
        return len(changes) > 1 and fmean(changes) > SURE * stdev(changes) / len(changes) ** 0.5

    has_loss = any(is_real([-gain for gain in task]) for task in gains)
    return is_real([gain for task in gains for gain in task]) and not has_loss


def _ask(snapshot: Snapshot, cases: list[Case], progress: Progress) -> list[Asked]:
    def read(case: Case) -> Asked:
        progress(1)
        return case, {task: ask(snapshot, query) for task, query in case.queries.items()}

    return list(parallel_map(read, cases))


def _pairs(snapshot: Snapshot, asked: list[Asked], start: Profile) -> list[Pairs]:
    found = (find_pairs(snapshot, case, q, start) for case, own in asked for q in own.values())
    return list(filter(None, found))


def _outcomes(
    snapshot: Snapshot, asked: list[Asked], profile: Profile, stride: int
) -> list[Outcome]:
    """Find the outcomes of every correction, and of one linked ticket in each `stride`."""
    return [
        outcome
        for place, (case, questions) in enumerate(asked)
        for task, question in questions.items()
        if task == "correction" or (task != "title" and place % stride == 0)
        for outcome in find_outcomes(snapshot, case, question, profile)
    ]


def _ranks(
    snapshot: Snapshot,
    labels: Labels,
    asked: list[Asked],
    profiles: Sequence[Profile],
    progress: Progress,
) -> dict[Task, list[list[float]]]:
    """Find, for each query, where each profile would have put the right ticket at the time."""
    ranks: dict[Task, list[list[float]]] = defaultdict(list)
    moments = replay(snapshot, (case.time for case, _ in asked))
    for (case, questions), moment in zip(asked, moments, strict=True):
        for task, question in questions.items():
            if case.right and task != "title":
                found = (moment.matches(question, DEPTH, profile) for profile in profiles)
                ranks[task].append([rank_of(matches, labels.ids(case.rows)) for matches in found])
        progress(1)
    return ranks
