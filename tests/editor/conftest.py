import pytest

from tests.editor.running import Editor, village
from tests.outputs.web.chromium import browser  # noqa: F401 - a fixture


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "state"))
    village().to_file("village.gpkg")


@pytest.fixture
def edit():
    """Start an editor, by default of the village with a capacity of 150."""
    started = []

    def start(areas="village.gpkg", **options):
        started.append(Editor(areas, **{"capacity": 150} | options))
        return started[-1]

    yield start
    for editor in started:
        editor.quit()
