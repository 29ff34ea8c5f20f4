import random

import pytest

from ticketknn.logs.variables import learn_variables
from ticketknn.text.masks import mask

WORDS = ("ada", "bo", "cy", "di", "eve", "flo", "gus", "hal", "ida")


def rows(template, values):
    patterns = [mask(template.replace("{}", value)) for value in values]
    return sorted(set(learn_variables(patterns).values()))


@pytest.mark.parametrize(
    ("template", "values", "row"),
    [
        ("no mailbox for {} here", WORDS, "no mailbox for <*> here"),
        ("cannot copy /a/{} to /b/{}", WORDS[:6], "cannot copy <*> to <*>"),
        ("connect to {}.shop.example:443 refused", WORDS[:6], "connect to <*> refused"),
        ("tenant={} is over its quota", WORDS[:6], "tenant=<*> is over its quota"),
        ("no such key {}", ["KqZrTbWx", "pLmXcVbN"], "no such key <*>"),
        ("link {} is down", ["eth0", "eth1"], "link <*> is down"),
        ("lost touch with {}", ["192.0.2.7", "dsl.isp.example"], "lost touch with <*>"),
        ("cannot drop {} now", ["1", "1 2", "1 2 3"], "cannot drop <*> now"),
        ("ended with error {}", [str(70_000 + n) for n in range(20)], "ended with error <*>"),
        ("用户{}不存在", WORDS, "用户<*>不存在"),
    ],
)
def test_a_place_with_many_values_is_a_variable(template, values, row):
    assert rows(template, values) == [row]


@pytest.mark.parametrize(
    ("template", "values"),
    [
        ("could not {} the volume", ["attach", "detach", "mount", "format", "resize"]),
        ("the nightly backup {}", ["failed", "succeeded"]),
        ("connect to {} refused", ["db:5432", "cache:6379", "mq:5672", "192.0.2.7:9200"]),
        ("worker stopped with exit code {}", list(map(str, range(1, 40)))),
        ("the job raised {}Error", [word.title() for word in WORDS]),
        ("the call gave {}", [f"E{word.upper()}" for word in WORDS]),
        ("the query gave ORA-0094{}", list("0123456789")),
        ("no value at {}.py:7", WORDS),
        ("cannot use {} here", ["sha1", "sha256", "ipv4", "ipv6"]),
        ("GET /{}", WORDS),
        ("{} has stopped working", WORDS),
    ],
)
def test_what_tells_errors_apart_stays(template, values):
    assert len(rows(template, values)) == len(values)


def test_the_order_makes_no_difference():
    patterns = [
        f"{verb} /{a} for {b}"
        for verb in ("cannot get", "cannot put")
        for a in WORDS
        for b in WORDS
    ]
    learnt = learn_variables(patterns)
    random.Random(0).shuffle(patterns)
    assert learn_variables(patterns) == learnt
    assert set(learnt.values()) == {"cannot get <*> for <*>", "cannot put <*> for <*>"}
