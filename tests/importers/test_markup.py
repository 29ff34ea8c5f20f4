import time

import pytest

from ticketknn.importers.adf import from_adf
from ticketknn.importers.markup import from_html, from_markdown, from_unknown, from_wiki

CONVERTERS = [from_html, from_markdown, from_unknown, from_wiki]
LOG_LINES = [
    "java.lang.ClassCastException: List<String> is not Box<U>",
    "at com.shop.Cart.<init>(Cart.java:12)",
    'File "__main__.py", line 3, in <module>',
    "[ERROR] [main|worker] SELECT * FROM a WHERE x < 3 AND y > 4 * z",
    "[error]: timeout",
    "handlers[0](request) got **kwargs and *args from /var/**/*.log",
    "expected `u8`, found {integer} at C:\\temp\\_x!",
]


@pytest.mark.parametrize("convert", CONVERTERS)
@pytest.mark.parametrize("line", LOG_LINES)
def test_pasted_log_lines_survive(convert, line):
    assert convert(line) == line


def test_wiki():
    text = (
        "h2. Steps\n*Always* set {{pool}}, see [the graph|https://g.example/1] [~abc]!a.png|w=1!\n"
        "{code:java}\n*not bold* {{x}}\n\tat A.b\n{code}{color:red}Ouch{color}"
    )
    assert from_wiki(text) == (
        "Steps\nAlways set pool, see the graph @user\n*not bold* {{x}}\n\tat A.b\nOuch"
    )


def test_html():
    text = (
        "<style>p {}</style><P>a&nbsp;&lt;&amp; <b>b</b><br/>c</P><!-- hint -->\n"
        "<ul><li><p>one</p></li><li>two</li></ul><pre>E1\n  at Map<K, V></pre>"
        "<table><tr><td>x</td><td>y</td></tr></table>"
    )
    assert from_html(text) == "a <& b\nc\n- one\n- two\nE1\n  at Map<K, V>\nx\ty"


def test_markdown():
    text = (
        "# Log\n> quoted **error**\n\n    indented error\n\n1. [see](https://a.example) ![](a.png)"
        "\n\n<details><summary>More</summary>\n\n```py\n**kept** <br>\n```\n</details>"
    )
    assert from_markdown(text) == (
        "Log\n\nquoted error\n\nindented error\n1. see \n\nMore\n\n**kept** <br>"
    )


def test_plain_text_is_html_only_if_it_starts_as_html():
    quoting = "upstream said <html><body><h1>502 Bad Gateway</h1></body></html>"
    assert from_unknown(quoting) == quoting
    assert from_unknown("<p>one</p><p>two</p>") == from_unknown("one<br>two") == "one\ntwo"


def test_adf():
    line = [
        {"type": "mention", "attrs": {"text": "@on-call"}},
        {"type": "hardBreak"},
        {"type": "inlineCard", "attrs": {"url": "https://a.example"}},
    ]
    item = {"type": "listItem", "content": [{"type": "paragraph", "content": line}]}
    document = {"type": "doc", "content": [{"type": "bulletList", "content": [item, None]}]}
    assert from_adf(document) == "- @on-call\nhttps://a.example"


@pytest.mark.parametrize("convert", CONVERTERS)
@pytest.mark.parametrize("unit", [" ", "<", "[", "{{", "*a ", "!", "<!--", "<p ", "\n "])
def test_time_is_linear(convert, unit):
    started = time.process_time()
    convert(unit * (1_000_000 // len(unit)))
    assert time.process_time() - started < 10
