"""The one path from a query to judged matches. Search, evaluation and fitting all take it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import islice

from ticketknn.features.threads import parallel_map
from ticketknn.results import Options, Query, Result
from ticketknn.search import ordering
from ticketknn.search.alternatives import find_alternatives
from ticketknn.search.corrections import apply_corrections
from ticketknn.search.folding import fold
from ticketknn.search.judging import judge
from ticketknn.search.owners import VOTERS, owner
from ticketknn.search.profile import Profile
from ticketknn.search.question import Question, ask
from ticketknn.search.ranking import rank
from ticketknn.search.sighted import find_sightings
from ticketknn.search.snapshot import Snapshot

SPARE = 5
"""Candidates beyond k, for those that turn out to be duplicates of others or corrected away."""


def search(snapshot: Snapshot | None, query: Query, options: Options, profile: Profile) -> Result:
    """Without a snapshot there are no tickets."""
    return answer(snapshot, ask(snapshot, query), options, profile)


def search_all(
    snapshot: Snapshot | None, queries: Iterable[Query], options: Options, profile: Profile
) -> list[Result]:
    """Later queries are embedded on other threads while this one answers the earlier ones."""
    questions = parallel_map(partial(ask, snapshot), queries, spare_cores=1)
    return [answer(snapshot, question, options, profile) for question in questions]


def answer(
    snapshot: Snapshot | None, question: Question, options: Options, profile: Profile
) -> Result:
    """Filter, rank, judge, order, fold and cut to k."""
    result = replace(question.unanswered(), min_verdict=options.min_verdict)
    if snapshot is None:
        return result
    allowed, vouched = apply_corrections(snapshot, question, snapshot.allowed(options))
    wanted = max(options.k + SPARE, VOTERS, ordering.depth(options, profile))
    ranking = rank(snapshot, question, allowed, profile, wanted, list(vouched))
    judged = judge(snapshot, question, ranking, allowed, profile.calibration, vouched)
    judged = ordering.order(snapshot, judged, options, profile)
    voters = min(sum(j.verdict != "weak" for j in judged), VOTERS)
    folded = fold(snapshot, question.subject, judged, allowed, options)
    matches = list(islice(folded, max(options.k, voters)))
    generic = ranking.holding.generic and not (matches and matches[0].confirmed)
    return replace(
        result,
        matches=matches[: options.k],
        generic=generic,
        alternatives=() if generic else find_alternatives(matches),
        owner=None if generic else owner(matches[:VOTERS]),
        sightings=find_sightings(snapshot, question.subject, options),
    )
