import re
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import rows

from kb.extract.cues.preset import load_preset
from kb.regenerate.reference import reference

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", ["tutorial-analyst.md", "tutorial-researcher.md", "python.md"])
def test_a_pages_commands_run(cli, capsys, tmp_path, page):
    (tmp_path / "data").mkdir()
    shutil.copy(ROOT / "data" / "sample-reports.jsonl", tmp_path / "data")
    assert blocks(page)
    for language, code in blocks(page):
        if language == "python":
            exec(code, {})
            assert capsys.readouterr().out
            continue
        for line in code.splitlines():
            status, out, err = cli(*shlex.split(line)[1:])
            assert status == 0 and out, f"{line}: {err}"


def test_the_readme_shows_the_real_answer(cli, tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    shutil.copy(ROOT / "data" / "sample-reports.jsonl", tmp_path / "data")
    monkeypatch.setenv("COLUMNS", "100")
    *_, (_, commands), (_, shown) = blocks("../README.md")
    answers = [cli(*shlex.split(line)[1:])[1] for line in commands.splitlines()]
    assert answers[-1].split() == shown.split()


def test_the_example_presets_and_sql_work(tmp_path, sample_db):
    for _, code in blocks("presets.md"):
        (tmp_path / "own.toml").write_text(code)
        assert len(load_preset(str(tmp_path / "own.toml")).cues) > len(load_preset("standard").cues)
    [(_, sql)] = blocks("format.md")
    assert rows(sample_db, sql)[0][0] == "corrosion"


def test_the_command_reference_is_current():
    """Words are compared, and not their layout, which changes with Typer's version."""

    def words(text):
        return re.findall(r"^## .*|^  --[\w-]+", text, re.MULTILINE)

    assert words((ROOT / "docs" / "cli.md").read_text("utf-8")) == words(reference())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert heading in [
                re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
            ]
