import pytest


@pytest.fixture(autouse=True)
def compile_once(monkeypatch):
    """These tests start many processes from one installed copy."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
