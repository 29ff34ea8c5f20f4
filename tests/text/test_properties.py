"""What holds for any text."""

import importlib
import pkgutil
import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import seeded

import ticketknn
from ticketknn.text.codes import find_status
from ticketknn.text.controls import clean
from ticketknn.text.failures import reads_like_failure
from ticketknn.text.formats import FORMATS
from ticketknn.text.frames import is_frame
from ticketknn.text.masks import MASKS, mask
from ticketknn.text.reader import read_line
from ticketknn.text.regex import Regex
from ticketknn.text.secrets import redact
from ticketknn.text.secrets.shapes import SHAPES
from ticketknn.text.services import service_name
from ticketknn.text.traces import find_traces

MEGABYTE = 1 << 20
PATIENCE = 20
"""Seconds. Linear work on a megabyte takes about one at worst, and quadratic work takes hours."""


def regexes_in(value, name):
    if isinstance(value, Regex | re.Pattern):
        yield name, value
    elif isinstance(value, dict | list | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from regexes_in(item, f"{name}[{key}]")


def regexes(*, of_lines):
    """Those that read a log line are tried at its start. The others search whole texts."""
    return {
        regex: name
        for module in pkgutil.walk_packages(ticketknn.__path__, "ticketknn.")
        if module.name != "ticketknn.__main__"
        and module.name.startswith(("ticketknn.text", "ticketknn.logs")) == of_lines
        for key, value in vars(importlib.import_module(module.name)).items()
        if key.isupper()
        for name, regex in regexes_in(value, key)
    }


REGEXES = regexes(of_lines=True)
SEARCHING = {x: name for x, name in regexes(of_lines=False).items() if x not in REGEXES}
EXAMPLES = [regex.example for regex in REGEXES]
FUNCTIONS = [
    clean,
    find_status,
    find_traces,
    is_frame,
    mask,
    read_line,
    reads_like_failure,
    redact,
    service_name,
]

log_like = st.lists(st.sampled_from(EXAMPLES) | st.text(max_size=8), max_size=5).map(" ".join)


@pytest.mark.parametrize("regex", REGEXES, ids=REGEXES.values())
def test_every_regex_finds_its_example(regex):
    assert regex.compiled.search(regex.example)


SIFTED = [row.regex for table in (MASKS, FORMATS, SHAPES) for row in table.values()]


@seeded
@given(log_like)
def test_a_sieve_holds_back_no_match(text):
    for regex in SIFTED:
        assert regex.may_match(regex.example)
        assert regex.may_match(text) or not regex.search(text)


@pytest.mark.parametrize("character", 'a1 .-:/"[')
def test_everything_is_linear_on_one_repeated_character(character):
    run = character * MEGABYTE
    hinted = f"{run} {' '.join(EXAMPLES)}"  # so that no mask or secret is passed over unsearched
    calls = [(function, hinted) for function in FUNCTIONS]
    calls += [(read_line, f"2027-01-02 03:04:05 ERROR {run}")]
    calls += [(regex.match, text) for regex in REGEXES for text in (run, regex.example[:-1] + run)]
    for function, text in calls:
        began = time.process_time()
        function(text)
        assert time.process_time() - began < PATIENCE, function


@pytest.mark.parametrize("regex", SEARCHING, ids=SEARCHING.values())
def test_every_other_regex_searches_in_linear_time(regex):
    compiled = getattr(regex, "compiled", regex)
    for character in 'a1 \n.-:/"[{<*!`':
        run = character * MEGABYTE
        began = time.process_time()
        compiled.search(run if isinstance(compiled.pattern, str) else run.encode())
        assert time.process_time() - began < PATIENCE, character


@seeded
@given(st.text() | log_like)
def test_clean_text_cannot_act_on_a_terminal(text):
    assert not [c for c in clean(text) if (c < " " and c not in "\n\t") or "\x7f" <= c <= "\x9f"]


@seeded
@given(log_like)
def test_a_second_pass_changes_nothing(text):
    for function in (clean, redact, mask, lambda line: read_line(line).message):
        once = function(clean(text))
        assert function(once) == once


@seeded
@given(st.integers(0, 10**9), st.uuids(), st.ip_addresses(v=4), st.datetimes())
def test_values_leave_no_mark_on_a_pattern(number, uuid, ip, moment):
    message = f"job {uuid} on {ip} lost {number} rows at {moment.isoformat()} after {number}ms"
    assert mask(message) == "job <id> on <ip> lost <num> rows at <time> after <duration>"


@seeded
@given(
    st.sampled_from(["password={}", '"api_key": "{}"', "https://app:{}@a.example", "Bearer {}"]),
    st.text("abcXYZ019_.~+-", max_size=30),
    st.sampled_from(EXAMPLES),
)
def test_a_secret_never_survives(template, noise, context):
    assert "FAKE-0-pw" not in redact(f"{context}\n{template.format(f'FAKE-0-pw{noise}')} {context}")
