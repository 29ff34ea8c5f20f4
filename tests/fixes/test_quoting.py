from ticketknn.fixes.comments import read_comment
from ticketknn.fixes.quoting import quote
from ticketknn.fixes.scorers import load_model

CAUSE = "The export held every row in memory."
FIX = "We changed it to stream the rows and deployed 4.2."
CHATTER = "I spent the morning looking at the dashboards with the other team. " * 5


def quoted(text):
    return quote(text, read_comment(text, load_model()))


def test_a_short_comment_is_quoted_whole():
    text = f"Found it. {CAUSE}\n{FIX} Thanks, all."
    assert quoted(f"  {text} \n") == text


def test_a_long_comment_is_quoted_from_the_cause_of_its_fix():
    assert quoted(f"{CHATTER}{CAUSE} {FIX} {CHATTER}").startswith(f"{CAUSE} {FIX}")


def test_a_long_sentence_does_not_push_the_fix_off_the_screen():
    assert quoted(f"It is slow{', and it is odd' * 20}. {FIX}") == FIX


def test_chinese_takes_more_room_on_the_screen():
    fix = "已把连接池上限调到 80 并重新发布。"
    assert quoted(f"{'我们看了很久的监控，' * 10}还是没有头绪。{fix}") == fix


def test_a_fix_after_a_pasted_log_is_found():
    assert quoted("12:00:01 ERROR export failed for tenant 7\n" * 500 + FIX).endswith(FIX)


def test_what_a_colon_introduces_is_quoted_past_the_first_glance():
    commands = "\n".join(f"tool repair --shard {n}" for n in range(20))
    text = f"The workaround is to run these:\n\n{commands}"
    assert quoted(text) == text


def test_an_endless_sentence_is_cut():
    text = "Raised the limit on " + "host, " * 200
    assert quoted(text) == text[:600].rstrip()


def test_a_procedure_is_quoted_from_its_heading_to_its_last_step():
    checks = "".join(
        f"{n}. Wait until shard {n} shows as idle on the dashboard\n" for n in range(1, 7)
    )
    procedure = f"To fix:\n{checks}7. Restart the indexer with a larger heap\n8. Tell support"
    assert quoted(f"{CHATTER}{procedure}\n{CHATTER}") == procedure


def test_a_block_that_is_too_long_ends_with_a_whole_command():
    commands = [f"rm -rf /srv/cache/tenant-{n}/thumbnails" for n in range(30)]
    heading, *lines = quoted("\n".join(["Fixed with:", *commands])).splitlines()
    assert (heading, lines) == ("Fixed with:", commands[:15])


def test_a_heading_is_not_quoted_without_its_long_command():
    text = f"We fixed it by raising the limit:\nmytool {'--shard 7 ' * 80}"
    comment = read_comment(text, load_model())._replace(scores=[3.0, -3.0])
    assert quote(text, comment) == text[:600].rstrip()


def test_a_pasted_log_does_not_push_a_command_off_the_screen():
    log = "12:00:01 ERROR export failed for tenant 7\n" * 20
    assert quoted(f"{log}systemctl restart export").index("systemctl") < 50
