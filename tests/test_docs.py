import re

import pytest
from reference import reference
from support import ROOT, SAMPLES, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_reference_is_up_to_date():
    assert (ROOT / "docs" / "commands.md").read_text("utf-8") == reference(), "run: make reference"


def test_ci_runs_the_readmes_test_command():
    command = (ROOT / "Makefile").read_text().partition("test:\n\t")[2].partition("\n")[0]
    assert f"\n{command}\n" in PAGES[0].read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_python_examples_run(tmp_path, capsys):
    (tmp_path / "sample_logs").symlink_to(SAMPLES)
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert capsys.readouterr().out.startswith("OPS-212 same")
    assert "Grew the volume" in run("show", "INC-1", "--db", "history.db").stdout
