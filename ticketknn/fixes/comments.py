"""Score each comment alone, and then describe it by its place in the thread."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from math import log
from typing import NamedTuple

from ticketknn.fixes.cues import find_cues
from ticketknn.fixes.scorers import FixModel, chance, score_cues
from ticketknn.fixes.sentences import Sentence, find_headings, split_sentences

TELLING_CUES = ("<change>", "<link>", "<ticket>", "<do>", "<look>", "?")
"""These cues are also signs of their own, so that the rest of a long comment cannot dilute them."""


class Comment(NamedTuple):
    """What the words of one comment suggest, before the rest of its thread is considered.

    The last five fields are chances, from the regressions of the same names in `FixModel`.
    """

    sentences: list[Sentence]
    scores: list[float]
    """The log-odds that each sentence states a fix."""
    signs: dict[str, float]
    fix: float
    failed: float
    leading: float
    following: float
    unsolved: float


@lru_cache(maxsize=1 << 13)
def read_comment(text: str, model: FixModel) -> Comment:
    """Score a comment and its sentences. Bots repeat themselves, so the result is cached."""
    sentences = split_sentences(text)
    scores = []
    cues: set[str] = set()
    opening: set[str] = set()
    for sentence in sentences:
        own = find_cues(sentence)
        # A step is read with the line that opens its list, such as "To fix:" or "To reproduce:".
        opening = opening if sentence.continues else own
        scores.append(score_cues(model.fix, own | opening))
        cues |= own
    whole = score_cues(model.fix, cues)
    best = max(scores, default=whole)
    headings = (score_cues(model.heading, find_cues(line)) for line in find_headings(sentences))
    signs = {
        "whole comment": whole,
        "best sentence": best,
        "best heading": max(headings, default=0),
        # A comment often confirms its own fix: "... The cluster is green again."
        "ends as following": chance(score_cues(model.following, own)) if sentences[1:] else 0,
        "all prose": not any(sentence.forms for sentence in sentences),
        "length": log(1 + len(cues)),
    }
    return Comment(
        sentences,
        scores,
        signs | {f"has {cue}": cue in cues for cue in TELLING_CUES},
        fix=chance((whole + best) / 2),
        failed=chance(score_cues(model.failed, cues)),
        leading=chance(score_cues(model.leading, cues)),
        following=chance(score_cues(model.following, cues)),
        unsolved=chance(score_cues(model.unsolved, cues)),
    )


def thread_signs(comments: Sequence[Comment]) -> Iterator[dict[str, float]]:
    """Yield, for each comment, the named values from which the last regression decides."""
    fixes = [comment.fix for comment in comments]
    fix_before, fix_after = _most_before(fixes), _most_before(fixes[::-1])[::-1]
    unsolved = sum(comment.unsolved for comment in comments)
    last = len(comments) - 1
    for at, comment in enumerate(comments):
        yield comment.signs | {
            "first": at == 0,
            "last": at == last,
            "alone": last == 0,
            "position": (at + 1) / len(comments),
            "best fix before": fix_before[at],
            "best fix after": fix_after[at],
            "failed": comment.failed,
            "next failed": comments[at + 1].failed if at < last else 0,
            "previous is leading": comments[at - 1].leading if at else 0,
            "following": comment.following,
            "next is following": comments[at + 1].following if at < last else 0,
            "last is unsolved": comments[last].unsolved,
            "thread is unsolved": unsolved / len(comments),
        }


def _most_before(chances: list[float]) -> list[float]:
    """Return, for each position, the greatest of the chances before it."""
    return list(accumulate(chances[:-1], max, initial=0.0))
