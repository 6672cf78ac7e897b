"""The manual's commands and examples work as printed."""

import doctest
import re
import shlex
import shutil

import pytest
from click.testing import CliRunner

from geockm.cli.commands import geockm
from tests.support import ROOT

DOCS = ROOT / "docs"


@pytest.fixture(autouse=True)
def _project_folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", ["year.md", "country.md"])
def test_the_commands_end_with_the_status_shown(page):
    lines = "".join(re.findall(r"```sh\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)).splitlines()
    assert lines
    for line in lines:
        result = CliRunner().invoke(geockm, shlex.split(line, comments=True)[1:], catch_exceptions=False)
        assert result.exit_code == line.endswith("# status 1"), f"{line}\n{result.output}"


@pytest.mark.parametrize("page", ["python.md", "../README.md"])
def test_the_python_examples_give_what_is_shown(page):
    result = doctest.testfile(str(DOCS / page), module_relative=False, encoding="utf-8")
    assert result.attempted
    assert not result.failed


def test_every_option_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in DOCS.glob("*.md"))
    flags = [[*flag.opts, *flag.secondary_opts] for it in geockm.commands.values() for flag in it.params[1:]]
    assert [names for names in flags if not any(re.search(rf"{name}\b", manual) for name in names)] == []
