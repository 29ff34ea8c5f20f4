"""Take out of a text whatever a terminal would act on."""

from ticketknn.text.regex import Regex

ESCAPE_SEQUENCE = Regex(
    r"(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,4}[@-~]"  # colours and cursor moves
    r"|\x1b[\]PX^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)"  # window titles, links, device strings
    r"|\x1b[ -/]{0,4}[0-~]",
    example="\x1b[1;31m",
)
INVISIBLE = Regex(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff"
    "\ud800-\udfff]+",
    example="\u202e",
)


def clean(text: str) -> str:
    """Remove escape sequences and control characters. Tabs stay, and lines end in a line feed."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return INVISIBLE.sub("", ESCAPE_SEQUENCE.sub("", text))
