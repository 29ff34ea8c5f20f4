"""Replace passwords, tokens and keys, and leave errors and talk about secrets alone.

There are three ways to know a secret. Most are the value of a name, and `named` judges the name
(`naming`), the separator (`separators`) and the value's look (`looks`) together. Others stand in
a known place, such as a URL (`shapes`), or start with a known prefix (`tokens`).
"""

from collections.abc import Callable, Iterable

from ticketknn.text.secrets import tokens
from ticketknn.text.secrets.named import ANY_NOUN, find_named
from ticketknn.text.secrets.naming import Strength, strength_of
from ticketknn.text.secrets.shapes import SHAPES
from ticketknn.text.secrets.spans import DOUBTED, REDACTED, Span, replace_spans
from ticketknn.text.sieve import Sieve

__all__ = ["DOUBTED", "REDACTED", "names_secret", "redact"]

Finder = Callable[[str], Iterable[Span]]

_BY_WORDS: Sieve[Finder] = Sieve(
    (
        (ANY_NOUN, find_named),
        *((shape.regex.source, shape.find) for shape in SHAPES.values()),
        (tokens.TOKEN.source, tokens.find_tokens),
    )
)
_BY_LENGTH: Sieve[Finder] = Sieve(
    (
        (tokens.LONG_END.source, tokens.find_unknown_tokens),
        (tokens.KEY_LINE.source, tokens.find_key_lines),
    )
)
"""These count characters, which would multiply the states of the first sieve's automaton."""


def redact(text: str, *, sure_only: bool = False) -> str:
    """Replace each secret with `REDACTED`, and what may be one with `DOUBTED`.

    With `sure_only`, what is in doubt is left as it is.
    """
    if not (finders := _BY_WORDS(text) + _BY_LENGTH(text)):
        return text
    spans = [span for find in finders for span in find(text) if span.is_sure or not sure_only]
    if not spans:
        return text
    # A marker changes how its neighbours read, so the result is checked until it is settled.
    return redact(replace_spans(text, spans), sure_only=sure_only)


def names_secret(name: str, rest: str) -> bool:
    """Whether `rest` starts with a secret that only `name`, which stood before it, gives away.

    A reader of logs asks this before it takes `name` off a message as a header.
    """
    if strength_of(name) is Strength.NONE:
        return False
    return redact(f"{name}: {rest}") != f"{name}: {redact(rest)}"
