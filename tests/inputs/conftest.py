from pathlib import Path

import pytest

from reporter.config import load_config
from reporter.errors import ReporterError
from reporter.inputs import read_dataset


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Writes the files and reads them. One text is `m.csv`, and each file but the truth is a model by default."""
    monkeypatch.chdir(tmp_path)

    def read(files=None, **config):
        files = {"m.csv": files} if isinstance(files, str | bytes) else files or {}
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        if "truth.csv" in files:
            config.setdefault("truth", "truth.csv")
        return read_dataset(load_config({"models": [name for name in files if name != "truth.csv"], **config}))

    return read


@pytest.fixture
def refused(read):
    """The message with which the same is refused."""

    def refused(files=None, **config):
        with pytest.raises(ReporterError) as caught:
            read(files, **config)
        assert all(problem.where and problem.remedy for problem in caught.value.problems)
        return str(caught.value)

    return refused
