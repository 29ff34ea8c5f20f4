"""What `import` prints, and how it ends."""

import os

from support import run, run_json, start

from ticketknn.triage.layout import width


def test_a_reader_that_leaves_does_not_end_the_import(tmp_path):
    (tmp_path / "a.csv").write_text("id,title\nA-1,Refunds hang\n")
    (tmp_path / "b.csv").write_text("Key,Subject\nB-1,Stale results\nB-2,\n")
    read_end, write_end = os.pipe()
    os.close(read_end)
    process = start("import", "a.csv", "b.csv", stdout=write_end, stderr=write_end)
    os.close(write_end)
    process.communicate()
    assert process.returncode == 2  # for the bad row
    assert {ticket["id"] for ticket in run_json("list")} == {"A-1", "B-1"}


def test_a_folder_ends_in_a_few_lines_with_what_went_wrong_last(tmp_path):
    folder = tmp_path / "exports" / ("a long name of a folder, " * 3)
    folder.mkdir(parents=True)
    for number in range(20):
        (folder / f"{number}.md").write_text(f"# Outage {number}\n\n## Fix\n\nRestarted.\n")
        (folder / f"{number}.txt").write_text("Some,other\n1,table\n")
    (folder / "工单 (第一页) 的导出文件.json").write_text(
        '{"message": "%s"}' % ("令牌 is bad " * 20)
    )
    done = run("import", "exports", status=2, COLUMNS=80)
    lines = (done.stdout + done.stderr).splitlines()
    assert len(lines) <= 15
    assert max(map(width, lines)) <= 80
    assert "Imported 20 tickets: 20 new" in done.stdout
    assert "Skipped 20 files" in done.stderr
    assert lines[-1].endswith('is bad"')

    preview = run("import", "exports", "--dry-run", status=2, COLUMNS=80)
    assert preview.stderr.count("skipped:") == 20
    assert max(map(width, (preview.stdout + preview.stderr).splitlines())) <= 80


def test_an_error_reply_fails_and_an_empty_result_does_not():
    assert "Bad token" in run("import", "-", stdin='{"message": "Bad token"}', status=2).stderr
    assert "Imported 0 tickets" in run("import", "-", stdin='{"issues": []}').stdout


def test_a_mostly_chinese_history_gets_a_command_to_copy():
    rows = "编号,标题\n1,数据库连接池耗尽导致订单服务超时\n2,磁盘写满导致备份任务失败\n"
    lines = run("import", "-", stdin=rows, COLUMNS=80).stdout.splitlines()
    assert lines[-1] == "  ticketknn reindex --model multilingual"
    assert max(map(width, lines)) <= 80


def test_a_resolution_that_says_nothing_is_not_counted_as_a_fix(history, tmp_path):
    fixes = ("Auto-resolved", "Closed by the system", "Raised the pool's limit to 40.", "")
    rows = "".join(f"A-{number},Refunds hang,{fix}\n" for number, fix in enumerate(fixes))
    (tmp_path / "a.csv").write_text(f"id,title,fix\n{rows}")
    assert history.import_files(tmp_path / "a.csv").having["a recorded fix"] == 1


def test_our_own_field_names_are_not_listed():
    said = run(
        "import", "-", "--dry-run", stdin='{"id": "A", "title": "Down", "fix": "Restarted."}'
    )
    assert [line for line in said.stdout.splitlines() if "<-" in line] == ["  resolution   <- fix"]
