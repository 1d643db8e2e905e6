import os
from pathlib import Path

import pytest
from hypothesis import settings

from segmentr import datasets

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def require():
    """Skip a test for want of `what` on a user's machine, but fail it in CI."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
        return found

    return check


@pytest.fixture(scope="session")
def data(require):
    """The folder of public data sets with known answers."""
    return Path(require(os.environ.get("SEGMENTR_TEST_DATA"), "SEGMENTR_TEST_DATA"))


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """A folder of the sample files."""
    return datasets.save_samples(tmp_path_factory.mktemp("samples"))
