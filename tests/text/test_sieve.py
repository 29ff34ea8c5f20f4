import random
import re

import pytest

from ticketknn.text.regex import Regex
from ticketknn.text.sieve import Sieve, loosen


@pytest.mark.parametrize(
    ("source", "loosened"),
    [
        (r"(?P<name>\w{1,80}+)=\S*+", r"(\w{1,})=\S*"),
        (r"(?<![\w(])id(?=[)=]|(?!x)y)\d{4}", r"(?:)id(?:)\d{4}"),
        (r"(?<=/tmp/)\w+?$", r"(?:/tmp/)\w+$"),
        (r"\d:\d\d(?!\d)", r"\d:\d\d(?:\D|$)"),
        (r"[^\s$+(]\s\(\$", r"[^\s\v$+(][\s\v]\(\$"),
    ],
)
def test_an_expression_is_loosened(source, loosened):
    assert loosen(source) == f"(?m){loosened}"


def test_rows_come_in_the_order_of_the_table():
    sieve = Sieve([("b", "first"), ("x", "absent"), ("(?i)A", "last")])
    assert sieve("a b") == ["first", "last"]
    assert sieve("none") == []


def test_a_sieve_can_keep_to_the_start():
    sieve = Sieve([(r"\d+", "number"), ("错误", "word")], at_start=True)
    assert (sieve("错误 7"), sieve("7 错误")) == (["word"], ["number"])


@pytest.mark.parametrize("text", ["a\vb", "a b\n", "\udc80 a b"])
def test_nothing_that_re_matches_is_held_back(text):
    assert re.search(r"a\sb$", text, re.ASCII)
    assert Sieve([(r"a\sb$", 1)])(text) == [1]


def test_a_match_is_found_after_the_automaton_has_outgrown_its_memory():
    noise = "".join(random.Random(0).choices("ab", k=200_000))
    sieve = Sieve([("a[ab]{24}c", "many states"), ("password", "secret")])
    assert sieve(f"{noise} password") == ["secret"]


def test_a_range_beyond_ascii_is_compiled_only_for_a_text_that_needs_it():
    regex = Regex("[a-z一-鿿]+", example="超时")
    assert regex.findall("timed out") == ["timed", "out"]
    assert "compiled" not in vars(regex)
    assert regex.findall("db 连接超时") == ["db", "连接超时"]
