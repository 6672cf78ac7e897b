"""Fixtures for what a test machine may lack."""

import signal

import pytest

from tests.support import ROOT, need

# A shell's background jobs ignore Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party data beside the checkout."""
    folder = ROOT.parent / "shared"
    need(folder.is_dir(), "the folder ../shared")
    return folder
