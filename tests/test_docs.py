import os
import re
import subprocess

import pytest
from reference import reference
from support import COMMAND, POOL, ROOT, SAMPLES, run

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("[a-z]*/README.md"), *ROOT.glob("docs/*.md")])
AGE = re.compile(r"\d+ \w+ ago|just now|yesterday")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.fixture
def clone(tmp_path):
    (tmp_path / "sample_logs").symlink_to(SAMPLES)


def read(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", read(page), re.DOTALL)


def shell(script):
    """Run commands as a user types them. Each must exit with 0, or with 1 for no match."""
    done = subprocess.run(
        ["bash", "-c", f"trap '[ $? = 1 ] || exit 2' ERR\n{script}"],
        env=os.environ | {"PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?s)```.*?```", "", read(page)))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_reference_is_up_to_date():
    assert read("docs/commands.md") == reference(), "run: make reference"


def test_ci_runs_the_readmes_test_command():
    command = read("Makefile").partition("test:\n\t")[2].partition("\n")[0]
    assert f"\n{command}\n" in read("README.md")


def test_the_readme_lists_every_page():
    pages = [f"docs/{page.name}" for page in ROOT.glob("docs/*.md")]
    assert [page for page in pages if f"]({page})" not in read("README.md")] == []


@each_page
def test_links_and_their_anchors_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@each_page
def test_the_source_files_that_a_page_names_exist(page):
    names = re.findall(r"(?:\w+/)+\w+\.py\b", read(page))
    folders = (ROOT, ROOT / "ticketknn")
    assert [name for name in names if not any((at / name).exists() for at in folders)] == []


def test_the_readme_shows_what_its_examples_print(clone):
    """The README leaves out lines, and cuts some short with "...". Ages change with the date."""
    examples = blocks("README.md", "console")[0].split("$ ")[1:]
    assert len(examples) == 3
    for example in examples:
        command, *shown = AGE.sub("AGE", example).strip().splitlines()
        printed = AGE.sub("AGE", shell(command))
        words = (re.escape(" ".join(line.split()).removesuffix(" ...")) for line in shown)
        assert re.search(".*".join(words), " ".join(printed.split())), printed


def test_the_commands_for_searching_and_recording_run(clone, tmp_path):
    (tmp_path / "trace.txt").write_text(POOL)
    searching, _, adding = blocks("docs/searching.md", "sh")
    (recording,) = blocks("docs/recording.md", "sh")
    start = "ticketknn import sample_logs/incidents.jsonl\n"
    log = "ticketknn similar < sample_logs/cascade.log\n"
    printed = shell(start + searching + log + adding + recording)
    assert "OPS-212 now comes first for: invoice batch" in printed
    assert printed.endswith("Removed 1 ticket.\n")


def test_the_python_examples_run(clone, capsys):
    exec("".join(blocks("docs/python.md", "python")), {})
    assert capsys.readouterr().out.startswith("OPS-212 same")
    assert "Grew the volume" in run("show", "INC-1", "--db", "history.db").stdout


def test_the_python_example_of_learning_runs(history):
    history.import_files(SAMPLES / "incidents.jsonl")
    names = {"history": history}
    exec(*blocks("docs/learning.md", "python"), names)
    assert names["lesson"].adopted is None
