"""HTML, Markdown and Jira's wiki markup as readable text.

People paste logs into all three without marking them as code, so only unmistakable markup goes:
`List<String>`, `<init>`, `__main__`, `[ERROR]` and `SELECT *` stay as they are.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from html.parser import HTMLParser
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

Rewrites = Sequence[tuple[str, re.Pattern[str], str]]
"""A piece of text that every match holds, a pattern, and its replacement. Most texts lack the
piece, and looking for it is far quicker than trying the pattern."""

LONGEST_MARKDOWN = 200_000
"""Longer text is a pasted log, which the parser would take seconds over."""

BLOCK_TAGS = "p|div|li|ul|ol|tr|table|pre|blockquote|h[1-6]|hr|details|summary|section|dt|dd"
INLINE_TAGS = (
    "a|b|i|u|s|em|strong|span|font|code|tt|kbd|sub|sup|del|ins|mark|small|strike|center|img|br"
    "|td|th|tbody|thead|colgroup|col|iframe|video|html|head|body|meta|style|script|o:p"
)
TAG = rf"/?(?:{BLOCK_TAGS}|{INLINE_TAGS})(?:\s[^<>]{{0,2000}}+|/)?>"
# The "<" of List<String>, and not that of <p>. Capitals are left alone for the sake of Box<U>.
STRAY_BRACKET = re.compile(rf"<(?!{TAG}|(?=/?[A-Z]{{2}}|/?P>)(?i:{TAG}))")
# <!-- Describe the bug -->
HTML_COMMENT = re.compile(r"<!--(?:(?!<!--|-->).)*+-->", re.S)
# "<p>It broke</p>", "one<br>two"; not a line that quotes the error page of a proxy
HTML_START = re.compile(
    rf"\A\s*+<(?:{BLOCK_TAGS}|span|font|b|strong|img|iframe)[\s>]|\A[^<\n]*+<br\b"
)
BLOCK_TAG = re.compile(BLOCK_TAGS)  # div
BLANK_LINES = re.compile(r"\n(?:[ \t]*+\n){2,}")  # three newlines in a row

# **very** bad
MARKDOWN_BOLD = re.compile(r"(?<![\w*/])\*\*(?=[\w`\"'])([^*\n]{1,300}+)\*\*(?![*/])")
# ![graph](graph.png)
MARKDOWN_IMAGE = re.compile(r"!\[[^\[\]\n]{0,300}+\]\([^()\n]{1,2000}+\)")
# [the graph](https://grafana.example/d/1); not handlers[0](request)
MARKDOWN_LINK = re.compile(r"(?<![\w\]])\[([^\[\]]{1,300}+)\]\((?:https?:|[./#])[^()\s]{0,2000}+\)")
# <summary>, <br>, <img src="graph.png">
MARKDOWN_TAG = re.compile(r"</?(?:details|summary|br|kbd|img)(?:\s[^<>]{0,2000}+|/)?>")
MARKDOWN_REWRITES: Rewrites = (
    ("<!--", HTML_COMMENT, ""),
    ("![", MARKDOWN_IMAGE, ""),
    ("](", MARKDOWN_LINK, r"\1"),
    ("**", MARKDOWN_BOLD, r"\1"),
    ("<", MARKDOWN_TAG, " "),
)

# {code:java}, {noformat}
WIKI_CODE = re.compile(r"\{(?<!\{\{)(?:code|noformat)(?::[^{}\n]{0,200}+)?\}")
# {color:red}, {*}
WIKI_STYLE = re.compile(r"\{(?:color(?::[^{}\n]{0,40}+)?|[*_+-])\}")
# {quote}, {panel:title=Log}
WIKI_PANEL = re.compile(r"\{(?:quote|panel|info|note|warning|tip)(?::[^{}\n]{0,200}+)?\}")
# {{max_connections}}, {{{}max_connections{}}}
WIKI_MONOSPACE = re.compile(r"\{\{(?:\{\})?([^{}\n]{1,2000}+)(?:\{\})?\}\}")
# h2. Steps
WIKI_HEADING = re.compile(r"^ ?(?:h[1-6]|bq)\. ", re.M)
# !graph.png|width=800!
WIKI_IMAGE = re.compile(r"!(?=[^!\n]{1,200}\.(?i:png|jpe?g|gif|svg)[|!])[^!\n]{1,400}+!")
# [~accountid:5fe07a]
WIKI_MENTION = re.compile(r"\[~[^\[\]\s]{1,100}+\]")
# [the graph|https://grafana.example/d/1]
WIKI_LINK = re.compile(r"\[([^\[\]|\n]{1,500}+)\|(?:https?|mailto):[^\[\]\n]{1,2000}+\]")
# [https://grafana.example/d/1], [^server.log]
WIKI_BARE_LINK = re.compile(r"(?<!\S)\[(?:\^|(?=https?://))([^\[\]\s]{1,2000}+)\]")
# *very* bad; not SELECT * FROM or *.log
WIKI_BOLD = re.compile(r"(?<!\S)\*(?=[^\W\d])([^*\n]{1,300}+)(?<=[\w:.!?)])\*(?![^\s.,:;])")
# \{, \[
WIKI_ESCAPE = re.compile(r"(?<!\\)\\([{}\[\]])")
WIKI_REWRITES: Rewrites = (
    ("{", WIKI_STYLE, ""),
    ("{", WIKI_PANEL, "\n"),
    ("{{", WIKI_MONOSPACE, r"\1"),
    (". ", WIKI_HEADING, ""),
    ("!", WIKI_IMAGE, ""),
    ("[~", WIKI_MENTION, "@user"),
    ("|", WIKI_LINK, r"\1"),
    ("[", WIKI_BARE_LINK, r"\1"),
    ("*", WIKI_BOLD, r"\1"),
    ("\\", WIKI_ESCAPE, r"\1"),
)

# [code]<b>Restarted</b>[/code]
JOURNAL_CODE = re.compile(r"\[/?code\]")


def from_unknown(text: str) -> str:
    """Read a text whose tracker is not known to use any markup. It may still be HTML."""
    return from_html(text) if HTML_START.match(text) else text


def from_journal(text: str) -> str:
    """Read a field of ServiceNow's, which is plain text with HTML between [code] and [/code]."""
    parts = JOURNAL_CODE.split(text)
    return "".join(from_html(p) if i % 2 else from_unknown(p) for i, p in enumerate(parts))


def from_wiki(text: str) -> str:
    parts = WIKI_CODE.split(text)
    blocks = (p if i % 2 else _rewrite(p, WIKI_REWRITES) for i, p in enumerate(parts))
    return tidy("\n".join(block.strip("\n") for block in blocks if block.strip()))


def from_html(text: str) -> str:
    parser = _HtmlText()
    parser.feed(STRAY_BRACKET.sub("&lt;", HTML_COMMENT.sub("", text)))
    parser.close()
    return tidy("".join(parser.parts).replace("\xa0", " "))


def from_markdown(text: str) -> str:
    if len(text) > LONGEST_MARKDOWN:
        return text
    return tidy("".join(block for _, block in markdown_blocks(text)))


def markdown_blocks(text: str) -> Iterator[tuple[int, str]]:
    """Yield each block's heading level, or 0, and its text with the line breaks before it."""
    level, lead = 0, ""
    for token in _markdown().parse(text):
        if token.type == "heading_open":
            level = int(token.tag[1])
        elif token.type == "list_item_open":
            lead = f"\n{'  ' * (token.level // 2)}{token.info + '.' if token.info else '-'} "
        elif token.type == "list_item_close":
            lead = ""
        elif token.content:
            yield level, (lead or "\n\n") + _block_text(token)
            level, lead = 0, ""


def tidy(text: str) -> str:
    return BLANK_LINES.sub("\n\n", text).strip()


def _block_text(token: "Token") -> str:
    if token.type == "inline":
        parts = token.content.split("`")
        return "`".join(p if i % 2 else _rewrite(p, MARKDOWN_REWRITES) for i, p in enumerate(parts))
    if token.type == "html_block":
        return from_html(token.content)
    return token.content.rstrip("\n")


def _rewrite(text: str, rewrites: Rewrites) -> str:
    for piece, pattern, replacement in rewrites:
        if piece in text:
            text = pattern.sub(replacement, text)
    return text


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Inline parsing would read __init__ as emphasis, and "[error]: timeout" is no link definition.
    return MarkdownIt("commonmark").disable(["inline", "text_join", "reference"])


class _HtmlText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag == "br":
            self.parts.append("\n")
        else:
            self.handle_endtag(tag)
        if tag == "li":
            self.parts.append("- ")

    def handle_endtag(self, tag: str) -> None:
        at_line_start = not self.parts or self.parts[-1].endswith(("\n", "- "))
        if not at_line_start and BLOCK_TAG.fullmatch(tag):
            self.parts.append("\n")
        elif not at_line_start and tag in ("td", "th") and self.parts[-1] != "\t":
            self.parts.append("\t")

    def handle_data(self, data: str) -> None:
        between_blocks = data.isspace() and (not self.parts or self.parts[-1] == "\n")
        if self.cdata_elem is None and not (between_blocks and "\n" in data):
            self.parts.append(data)
