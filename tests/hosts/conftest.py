import os

import pytest


@pytest.fixture
def at_home(scratch, monkeypatch):
    """The scratch world, as this process's own environment and folder."""
    monkeypatch.setattr(os, "environ", dict(scratch.env))
    monkeypatch.chdir(scratch.project)
    return scratch
