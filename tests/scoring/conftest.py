import os

import pytest


@pytest.fixture(scope="session")
def postgres(require):
    """A connection to a real PostgreSQL. Use temporary tables: they go when it closes."""
    address = require(os.environ.get("SEGMENTR_TEST_POSTGRES"), "SEGMENTR_TEST_POSTGRES")
    import psycopg

    with psycopg.connect(address, autocommit=True) as connection:
        yield connection
