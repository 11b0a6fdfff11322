import sys
from pathlib import Path

import pytest
from hypothesis import settings

import kb
from kb.commands import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SAMPLE = Path(__file__).parent / "sample-reports.jsonl"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """The starter unpacks here, once, and not into the cache of whoever runs the tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("KB_DB", raising=False)
        yield


@pytest.fixture(scope="session")
def sample_db(tmp_path_factory):
    """Sixty model-written reports, with their site and shift. Do not change it."""
    path = tmp_path_factory.mktemp("sample") / "reports.db"
    kb.build(SAMPLE, path, keep_columns=["site", "shift"])
    return path


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Run `kb` in an empty folder, and give its exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["kb", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code or 0, *capsys.readouterr()

    return run
