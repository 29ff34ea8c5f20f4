import pytest

from ticketknn.fixes.cues import all_cues


def test_cues_are_words_pairs_beginnings_and_endings():
    words = {"raised", "rais-", "-ed", "it", "$"}
    pairs = {"^ raised", "^ -ed", "raised it", "-ed it", "it $"}
    assert all_cues("Raised it.") == words | pairs


@pytest.mark.parametrize(
    ("token", "shape"),
    [
        ("https://git.example/a/b/-/merge_requests/4", "<change>"),
        ("https://wiki.example/page", "<link>"),
        ("OPS-12", "<ticket>"),
        ("#12", "<ticket>"),
        ("9be41d07", "<commit>"),
        ("v1.9.3", "<version>"),
        ("1048576", "<number>"),
        ("512Mi", "<number>"),
        ("max_connections", "<name>"),
    ],
)
def test_a_value_counts_only_by_its_shape(token, shape):
    assert all_cues(token) == {shape, f"^ {shape}", f"{shape} $", "$"}


def test_typographic_marks_count_as_plain_ones():
    assert all_cues("didn’t help，why？") == all_cues("didn't help, why?")


@pytest.mark.parametrize(
    ("command", "cue"),
    [
        ("kubectl delete pod web-0", "<command> <do>"),
        ("git force-unlock", "<command> <do>"),
        ("kubectl describe pod web-0", "<command> <look>"),
        ("1. Restart the agent", "<step> <do>"),
    ],
)
def test_a_verb_tells_a_change_from_a_look(command, cue):
    assert all_cues(command) & {"<command> <do>", "<command> <look>", "<step> <do>"} == {cue}


def test_the_words_of_a_log_line_do_not_count():
    assert all_cues("[INFO] Raised the limit") == all_cues("[ERROR] Out of memory")
