import pytest

from ticketknn.fixes.sentences import find_headings, split_sentences


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Is it v1.2? No. See app.yml!", ["Is it v1.2?", "No.", "See app.yml!"]),
        ("Steps:\r\n1. Stop it.\r\n2. Start it", ["Steps:", "1. Stop it.", "2. Start it"]),
        ("磁盘满了。已清理！好了吗？", ["磁盘满了。", "已清理！", "好了吗？"]),
        ("> I fixed it. Try again.\nIt still fails.", ["It still fails."]),
        ("{code:sh}\nfind . -delete\n{code}\n```sh\nls\n```", ["find . -delete", "ls"]),
        ("Fix: raised it. Ask: Ops", ["Fix:", "raised it.", "Ask: Ops"]),
        ("Fix: [OPS-12]", ["Fix:", "[OPS-12]"]),
        ("Cause:\nFix:\n", []),
        (" \n", []),
    ],
)
def test_sentences(text, sentences):
    assert [text[found.start : found.end] for found in split_sentences(text)] == sentences


@pytest.mark.parametrize(
    ("line", "forms"),
    [
        ("Restarted it with --force", ""),
        ("we set the level to INFO", ""),
        ("14:20 rolled back", ""),
        ("1.5 GB was too little", ""),
        ("DEBUG logging was on", ""),
        ("10点把级别改成 INFO", ""),
        ("+1", ""),
        ("2) Stop it", "<step>"),
        ("Step 2: stop it", "<step>"),
        ("（2）停止服务", "<step>"),
        ("2、停止服务", "<step>"),
        ("* ssh-keygen -R sftp.example", "<step> <command>"),
        ("1. `rm -r cache`", "<step> <command>"),
        ("[root@db-1 ~]# reboot", "<command>"),
        ("systemctl restart nginx", "<command>"),
        ("Restart-Service Spooler", "<command>"),
        ("DROP INDEX by_name;", "<command>"),
        ("Workaround: N/A", "<unfilled>"),
        ("Fix: <what you changed>", "<unfilled>"),
        ("解决方案：待补充", "<unfilled>"),
        ("pool.size = 20", "<setting>"),
        ("+  retries: 3", "<added>"),
        ("2026-01-02 03:04:05 INFO Removed the lock", "<log>"),
        ("Jan  2 03:04:05 web-1 systemd[1]: Stopped api", "<log>"),
        ("\tat com.example.Pool.reset(Pool.java:4)", "<log>"),
    ],
)
def test_a_line_is_known_by_its_form(line, forms):
    (sentence,) = split_sentences(line)
    assert " ".join(sentence.forms) == forms


def test_a_block_runs_from_its_heading_to_the_next_prose():
    text = "It broke. I ran:\n\nflyway repair\nflyway migrate\nAll is well.\nNext\n- Add an alert"
    sentences = list(split_sentences(text))
    blocks = [sentence.words for sentence in sentences if sentence.continues]
    assert blocks == ["flyway repair", "flyway migrate", "Add an alert"]
    assert [heading.words for heading in find_headings(sentences)] == ["I ran:", "Next"]
