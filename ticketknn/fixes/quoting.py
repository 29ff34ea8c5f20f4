"""Choose which sentences of a comment to quote."""

from ticketknn.fixes.comments import Comment
from ticketknn.fixes.sentences import LOG

LONGEST_QUOTE = 600
AT_A_GLANCE = 240
"""How much of a quotation the screen is sure to show. It is counted in bytes of UTF-8, because a
Chinese character takes more room than a letter."""


def quote(text: str, comment: Comment) -> str:
    """Return the part of a comment that states the fix, with its cause if there is room."""
    sentences, scores = comment.sentences, comment.scores

    def passage(first: int, last: int) -> str:
        return text[sentences[first].start : sentences[last].end]

    def fits(first: int, last: int) -> bool:
        return first >= 0 and last < len(sentences) and len(passage(first, last)) <= LONGEST_QUOTE

    def is_short(first: int, last: int) -> bool:
        return fits(first, last) and _size(passage(first, last)) <= AT_A_GLANCE

    def is_joined(at: int) -> bool:
        """Whether this sentence and the one before it are parts of one procedure."""
        if at == len(sentences) or not sentences[at].continues:
            return False
        return LOG not in sentences[at - 1].forms + sentences[at].forms

    # Take the likeliest sentence with its whole list or block, as half a procedure is no fix.
    first = last = scores.index(max(scores))
    while is_joined(first) and fits(first - 1, last):
        first -= 1
    # A heading says nothing alone, so the line after it is taken even if it must be cut.
    while is_joined(last + 1) and (first == last or fits(first, last + 1)):
        last += 1

    # Add what can be read at a glance: earlier steps, the cause before them, and what follows.
    while is_short(first - 1, last) and scores[first - 1] >= 0:
        first -= 1
    if is_short(first - 1, last):
        first -= 1
    while is_short(first, last + 1):
        last += 1
    if is_short(0, last):
        first = 0

    # Further steps are worth quoting even where the screen has no room for them.
    while fits(first, last + 1) and (is_joined(last + 1) or scores[last + 1] >= 0):
        last += 1
    return passage(first, last)[:LONGEST_QUOTE].rstrip()


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
