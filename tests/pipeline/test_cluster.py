"""Groups on a real Dask scheduler with two workers, all on loopback."""

import json
import socket
import subprocess
import sys
import time

import numpy as np
import pytest

import geockm
from tests.pipeline.street import DOORS, PACE
from tests.support import ROOT, points

XY = np.random.default_rng(0).uniform(0, 3000, (800, 2))
COUNTRY = points(XY, office=(XY[:, 0] // 375).astype(int))
SEARCH = {"capacity": 30, "by": "office", "effort": "fast"}


@pytest.fixture
def dask():
    """Starts Dask's own commands, and ends them after the test."""
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        started.append(subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def address(dask, tmp_path):
    card = tmp_path / "scheduler.json"
    scheduler = dask("scheduler", "--port", "0", "--scheduler-file", card)
    while not (card.exists() and card.read_text().endswith("}")):
        assert scheduler.poll() is None
        time.sleep(0.05)
    return json.loads(card.read_text())["address"]


def test_a_cluster_gives_the_same_plan_though_a_worker_is_killed(dask, address, tmp_path):
    from distributed import Client

    flags = ["--nthreads", "1", "--no-nanny", "--local-directory", tmp_path]
    workers = [dask("worker", address, *flags) for _ in range(2)]
    expected = geockm.assign(COUNTRY, **SEARCH)

    def kill_midway(_stage, share):
        if share and share > 0.25:
            workers[0].kill()

    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
    plan = geockm.assign(COUNTRY, scheduler=address, progress=kill_midway, **SEARCH)
    assert workers[0].wait(10) != 0
    assert plan.labels.equals(expected.labels)
    assert plan.territories.equals(expected.territories)
    with pytest.raises(geockm.NoPlanError, match="In office 0: A valid plan is impossible"):
        geockm.assign(COUNTRY, scheduler=address, territories=1, **SEARCH)
    day = {"by": "office", "day": 30, "scheduler": address, **PACE}
    timed = geockm.assign(DOORS.assign(office=list("WWWWEEEE")), **day)
    assert timed.routes.equals(geockm.assign(timed, **day | {"scheduler": None}).routes)


def test_a_scheduler_without_workers_is_an_error(address, monkeypatch):
    monkeypatch.setattr("geockm.pipeline.parallel._FIRST_WORKER_S", 0.2)
    with pytest.raises(geockm.InputError, match="no workers"):
        geockm.assign(COUNTRY, scheduler=address, **SEARCH)


def test_an_unreachable_scheduler_is_an_error(monkeypatch):
    monkeypatch.setattr("geockm.pipeline.parallel._CONNECT_S", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and never listening
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(geockm.InputError, match=f"No Dask scheduler answers at {address}"):
            geockm.assign(COUNTRY, scheduler=address, **SEARCH)
