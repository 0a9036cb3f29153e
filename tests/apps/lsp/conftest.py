import pytest


@pytest.fixture(autouse=True)
def _no_real_model(folder, monkeypatch):
    """A half-typed line is loose, and would load a model that this computer has."""
    monkeypatch.setenv("STRUSKY_CACHE", str(folder.parent / "cache"))
