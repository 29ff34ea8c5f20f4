"""The Atlassian Document Format, in which Jira Cloud's API writes rich text, as plain text."""

from typing import Any

from ticketknn.importers.markup import tidy

SURROUNDINGS = {
    "paragraph": ("", "\n"),
    "heading": ("", "\n"),
    "codeBlock": ("", "\n"),
    "blockCard": ("", "\n"),
    "hardBreak": ("", "\n"),
    "listItem": ("- ", ""),
    "taskItem": ("- ", "\n"),
    "decisionItem": ("- ", "\n"),
}
"""What is written before and after a node's content. Other nodes are only their content."""


def from_adf(document: dict[str, Any]) -> str:
    return tidy(_text(document))


def _text(node: Any) -> str:
    match node:
        case list():
            return "".join(map(_text, node))
        case {"text": str(text)}:
            return text
        case {"type": str(kind), "attrs": {"text": str(text)} | {"url": str(text)}}:
            pass
        case {"type": str(kind)}:
            text = _text(node.get("content"))
        case _:
            return ""
    before, after = SURROUNDINGS.get(kind, ("", ""))
    return before + text + after
