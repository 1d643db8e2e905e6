"""The manual's snippets run, page by page, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from segmentr.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def snippets(page):
    """(language, text) of each Python block, each `segmentr` command, and each file that a page shows."""
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S):
        if language in ("sh", "bash", "console"):
            lines = (line.removeprefix("$ ") for line in text.replace("\\\n", " ").splitlines())
            yield from (("sh", line) for line in lines if line.startswith("segmentr "))
        elif language == "python" or re.match(r"# \S+\.\w+\n", text):
            yield language, text


@pytest.mark.parametrize("page", [page for page in PAGES if any(snippets(page))], ids=lambda page: page.name)
def test_snippets_run(page, samples, tmp_path, monkeypatch, request):
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, text in snippets(page):
        if language == "python":
            if "spark" in text:
                names["spark"] = request.getfixturevalue("spark")
            exec(compile(text, page.name, "exec"), names)
        elif language == "sh":
            with pytest.raises(SystemExit) as stop:
                main(shlex.split(text, comments=True)[1:])
            assert stop.value.code == 0, text
        else:
            Path(text.split()[1]).write_text(text, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
