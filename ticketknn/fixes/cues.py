"""Turn a sentence into the cues that the model has weights for.

Search has its own words, which do not serve here. It stems them and drops the small ones, and
those are what tell "raised the limit" from "should we raise the limit?".
"""

from collections.abc import Iterable
from functools import lru_cache

from ticketknn.fixes.sentences import LOG, UNFILLED, Sentence, split_sentences
from ticketknn.text.regex import Regex

# The class of Chinese characters is written as what it leaves out, which compiles much sooner.
TOKEN = Regex(r"https?://\S+|#?\w+(?:['’./-]\w+)*+|->|[?:=→@,;]|[^\0-\u303f]", example="didn't")
SHAPES = {
    "<change>": Regex(
        r"\Ahttps?://\S*/(?:pull|pulls|commits?|merge_requests|pull-requests|changeset)/\S*",
        example="https://github.com/example/app/pull/12",
    ),
    "<link>": Regex(r"https?://\S*", example="https://example.com"),
    "<ticket>": Regex(r"#\d+|[a-z]{2,10}-\d+", example="ops-12"),
    "<commit>": Regex(r"(?![a-f]{7}|\d{7,40}\Z)[\da-f]{7,40}", example="9be41d07"),
    "<version>": Regex(r"\Av?\d+\.[\w.-]+", example="v1.9.3"),
    "<number>": Regex(r"\d.*", example="512mi"),
    "<name>": Regex(r"\A[^\d_./]*+.+", example="max_connections"),
}
"""Tokens that matter only by their kind. The first shape that fits is taken."""

VERBS = {
    "<do>": """add alter apply attach bounce bump chmod chown clean cleanup clear compact copy
        cordon cp create decrease del delete deploy detach disable downgrade drain drop edit enable
        evict expand extend failover flush force grant grow import increase install invalidate kill
        lower migrate mount move mv patch pause pin pkill promote prune purge raise reboot rebuild
        recreate redeploy reduce refresh regenerate reimport reindex reinstall reload remount remove
        rename renew repair replace replay requeue rerun reset resize restart restore resume resync
        retry revert revoke rm roll rollback rotate scale set skip start stop switch sync terminate
        truncate umount unblock uncordon undo uninstall unlock unset update upgrade vacuum wipe
        xdelete xpost xput""",
    "<look>": """cat check compare describe df dig dmesg du explain free get grep history inspect
        investigate iostat list logs look ls lsof netstat nslookup observe ping ps see select show
        ss stat status strace tail tcpdump telnet top traceroute watch""",
}
"""Verbs that change a system, and verbs that only look at it, as orders and commands spell them.
This is what tells the command that fixed a problem from the one that diagnosed it."""
VERB_KINDS = {verb: kind for kind, verbs in VERBS.items() for verb in verbs.split()}

ENDINGS = ("ed", "ing", "n't", "s")
BEGINNING = 4
START, END = "^", "$"
PLAIN_MARKS = str.maketrans("’？，：；", "'?,:;") | {ord("→"): "->"}
LONGEST_SENTENCE = 600
"""Only this many characters of a sentence are read."""


def find_cues(sentence: Sentence) -> set[str]:
    """Return the sentence's forms, and its words and pairs of words, with their kinds.

    A beginning joins the forms of a word: "rest-". A kind stands in for a word that the model has
    never seen: "^ -ed" is any sentence that starts in the past tense, and "^ <do>" is any order to
    change something. Each Chinese character counts as a word. The words of a log line or of an
    unfilled template are not the writer's, and do not count.
    """
    cues = set(sentence.forms)
    words = "" if cues & {LOG, UNFILLED} else sentence.words[:LONGEST_SENTENCE].lower()
    previous, previous_kind = START, ""
    for token in (*TOKEN.findall(words), END):
        word, kind, own_cues = _read_token(token)
        cues.update(own_cues)
        cues.add(f"{previous} {word}")
        if previous_kind:
            cues.add(f"{previous_kind} {word}")
        if kind:
            cues.add(f"{previous} {kind}")
        previous, previous_kind = word, kind
    return cues | {f"{form} {verb}" for form in sentence.forms for verb in VERBS if verb in cues}


def all_cues(text: str) -> set[str]:
    """Return the cues of all the sentences of a text."""
    return set().union(*map(find_cues, split_sentences(text)))


@lru_cache(maxsize=1 << 15)
def _read_token(token: str) -> tuple[str, str, tuple[str, ...]]:
    """Return the word or shape that a token counts as, its kind, and the cues that it gives."""
    word = token.translate(PLAIN_MARKS)
    kind = _verb_kind(word.replace("_", "-").split("-"))
    if not word.isalpha():
        for name, shape in SHAPES.items():
            if shape.fullmatch(word):
                kind = kind if name == "<name>" else ""
                return name, kind, tuple(filter(None, (name, kind)))
    kind = kind or next((f"-{end}" for end in ENDINGS if word[2:].endswith(end)), "")
    beginning = f"{word[:BEGINNING]}-" if len(word) > 2 else ""
    return word, kind, tuple(filter(None, (word, beginning, kind)))


def _verb_kind(pieces: Iterable[str]) -> str:
    """Return the kind of the first verb among the pieces of a name such as `force-unlock`."""
    return next(filter(None, map(VERB_KINDS.get, pieces)), "")
