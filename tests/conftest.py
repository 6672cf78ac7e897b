"""Fixtures for what a test machine may lack."""

import pytest

from tests.support import ROOT, need


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party data beside the checkout."""
    folder = ROOT.parent / "shared"
    need(folder.is_dir(), "the folder ../shared")
    return folder
