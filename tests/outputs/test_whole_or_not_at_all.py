"""What a run leaves when it fails, is cut short, or meets another. Windows's refusals are simulated."""

import errno
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import geopandas as gpd
import pytest

from geockm.errors import OutputError
from geockm.outputs.saving import atomic, fingerprint, safety
from geockm.outputs.saving.plan_files import check_plan_target
from geockm.outputs.saving.safety import PLAN
from tests.outputs.handmade import contents, save, saved_columns
from tests.support import ROOT, points

OTHER = (1, 2, 2)

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and resource limits")


@pytest.fixture
def plan(tmp_path):
    save(tmp_path / "plan.gpkg")
    return tmp_path / "plan.gpkg"


@pytest.fixture
def scratch(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def test_abandon_leaves_nothing_behind(tmp_path, scratch):
    def write():
        with safety.staged(tmp_path / "map.html") as draft:
            draft.write_text("half")
            atomic.abandon()
            assert not list(scratch.iterdir())

    (tmp_path / "map.html").write_text("whole")
    with pytest.raises(OutputError):
        write()
    assert contents(tmp_path) == {"map.html": b"whole"}


@contextmanager
def room_for(size):
    """Make the system refuse to let any file grow beyond `size` bytes."""
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@posix
@pytest.mark.parametrize("suffix", PLAN.suffixes)
def test_wherever_the_disk_fills_up_the_earlier_plan_stays_whole(tmp_path, scratch, suffix):
    frame, path = points([(x, x % 7) for x in range(1000)]), tmp_path / f"plan{suffix}"
    save(path, frame, [2] * 1000)
    before = contents(tmp_path)
    needed = max(map(len, before.values()))
    for size in [*range(0, needed - 100, needed // 12), needed - 100]:
        with room_for(size), pytest.raises(OutputError, match="Cannot write"):
            save(path, frame, [1] * 1000, force=True)
        assert contents(tmp_path) == before
        assert not list(scratch.glob("geockm*"))


@posix
def test_a_full_disk_at_the_target_changes_none_of_several_files(tmp_path, scratch):
    for name, content in (("a", b"new"), ("b", bytes(1000))):
        (scratch / name).write_bytes(content)
        (tmp_path / name).write_bytes(b"old")
    with room_for(500), pytest.raises(OSError, match="too large"):
        atomic.publish({tmp_path / name: scratch / name for name in "ab"})
    assert contents(tmp_path) == {"a": b"old", "b": b"old"}


STOPPED_AT_EVERY_STEP = """
import os, shutil, sys
from itertools import count
from pathlib import Path
import geockm.outputs.formats.geopackage
from tests.outputs.handmade import save

STEPS = ("shutil.copyfile", "shutil.copymode", "os.rename")
earlier, signal = Path(sys.argv[1]), int(sys.argv[2])
for step in count():
    folder = earlier.with_name(f"{step:03}")
    folder.mkdir()
    shutil.copy(earlier, folder)
    if os.fork() == 0:
        steps = count()
        def stop(event, _):
            if event in STEPS and next(steps) == step:
                os.kill(os.getpid(), signal)
        sys.addaudithook(stop)
        try:
            save(folder / earlier.name, labels=(1, 2, 2))
        except KeyboardInterrupt:
            os._exit(1)
        os._exit(0)
    if os.wait()[1] == 0:
        break
"""


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_stopped_at_any_step_a_run_leaves_the_earlier_plan_whole(plan, scratch, monkeypatch, name):
    monkeypatch.setenv("TMPDIR", str(scratch))
    command = [sys.executable, "-c", STOPPED_AT_EVERY_STEP, plan, str(int(getattr(signal, name)))]
    subprocess.run(command, cwd=ROOT, check=True)
    *stopped, finished = sorted(path for path in plan.parent.iterdir() if path.is_dir())
    assert len(stopped) > 6
    assert saved_columns(finished / plan.name)["territory"] == [1, 2, 2]
    for folder in stopped:
        assert (folder / plan.name).read_bytes() == plan.read_bytes()
        if name == "SIGKILL":  # what a kill leaves, the next run clears away
            save(folder / plan.name, labels=OTHER)
        assert {fingerprint.state(file) for file in folder.iterdir()} == {"untouched"}
        assert set(contents(folder)) <= {"plan.gpkg", "plan.previous.gpkg"}


def refuse_renames(monkeypatch, is_refused):
    """Make the system refuse to rename from or to the files for which `is_refused` holds."""
    for name in ("rename", "replace"):

        def rename(source, target, real=getattr(os, name)):  # noqa: B008 - the function before the patch
            if is_refused(Path(source), Path(target)):
                raise PermissionError(errno.EACCES, "The file is being used by another process")
            real(source, target)

        monkeypatch.setattr(os, name, rename)


@pytest.mark.parametrize("name", ["plan.gpkg", "plan.previous.gpkg"])
def test_a_plan_that_is_open_on_windows_is_not_lost(plan, monkeypatch, name):
    """There SQLite lets others read and write its file, but not rename or replace it."""
    save(plan, labels=OTHER)
    before, held = contents(plan.parent), plan.with_name(name)
    refuse_renames(monkeypatch, lambda *files: held in files)
    with pytest.raises(OutputError, match="open in another program"):
        check_plan_target(held, sources=(), force=True)
    if held == plan:
        with pytest.raises(OutputError, match="open in another program"):
            save(plan, labels=(1, 2, 3))
    else:
        save(plan, labels=(1, 2, 3))
        assert saved_columns(plan.with_name("plan.previous2.gpkg"))["territory"] == list(OTHER)
    assert contents(plan.parent)[name] == before[name]
    assert contents(plan.parent)["plan.previous.gpkg"] == before["plan.previous.gpkg"]


@pytest.mark.parametrize("earlier", [0, 1, 2])
@pytest.mark.parametrize("suffix", [".gpkg", ".geojson", ".shp"])
def test_whichever_rename_fails_every_file_is_as_it_was(tmp_path, monkeypatch, suffix, earlier):
    path = tmp_path / f"plan{suffix}"
    for labels in [(1, 1, 2), OTHER][:earlier]:
        save(path, labels=labels, force=True)
    if suffix == ".shp":
        path.with_suffix(".qix").write_bytes(b"an index, which a new shapefile removes")
    before = contents(tmp_path)
    for failing in count():
        with monkeypatch.context() as patch:
            turns = (turn == failing for turn in count())
            refuse_renames(patch, lambda source, target, turns=turns: source != target and next(turns))
            try:
                save(path, labels=(1, 2, 3), force=True)
                break
            except OutputError:
                assert contents(tmp_path) == before
    assert failing >= len(contents(tmp_path))


def test_a_folder_that_windows_will_not_write_in_is_refused_at_once(tmp_path, monkeypatch):
    """There `os.access` calls any folder writable, so that `tempfile` takes a refusal for a taken name."""
    real, tries = os.open, count()

    def denied(path, flags, *mode, **keywords):
        if flags & os.O_CREAT and Path(path).parent == tmp_path:
            assert next(tries) == 0
            raise PermissionError(errno.EACCES, "Access is denied")
        return real(path, flags, *mode, **keywords)

    monkeypatch.setattr(os, "open", denied)
    with pytest.raises(OutputError, match="Access is denied"):
        check_plan_target(tmp_path / "maps" / "plan.gpkg", sources=(), force=False)


AT_ONCE = """
import os, sys
from pathlib import Path
import geockm.outputs.formats.geojson
from tests.outputs.handmade import save

for run in range(4):
    if os.fork() == 0:
        for _ in range(5):
            save(Path(sys.argv[1]), labels=(run, run, 9))
        os._exit(0)
assert [os.wait()[1] for _ in range(4)] == [0] * 4
"""


@posix
def test_runs_with_one_target_take_turns(tmp_path):
    subprocess.run([sys.executable, "-c", AT_ONCE, tmp_path / "plan.geojson"], cwd=ROOT, check=True)
    assert len(contents(tmp_path)) == 4
    for stem in ("plan", "plan.previous"):
        areas, outlines = (gpd.read_file(tmp_path / f"{stem}{end}.geojson") for end in ("", "_outlines"))
        assert set(areas["territory"]) == set(outlines["territory"])
