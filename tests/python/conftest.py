"""The tests read the warehouse that Paimon Java wrote for the command line's tests."""

import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def shop():
    return ROOT / "native/cli/tests/data/warehouse/shop.db"


@pytest.fixture
def copy_of(shop, tmp_path):
    return lambda table: Path(shutil.copytree(shop / table, tmp_path / table))
