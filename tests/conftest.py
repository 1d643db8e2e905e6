import os
import shutil
import sys
from importlib.util import find_spec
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


@pytest.fixture(scope="session")
def spark(require, tmp_path_factory):
    """Real Spark, in local mode on loopback."""
    require(
        find_spec("pyspark") and (shutil.which("java") or os.environ.get("JAVA_HOME")), "pyspark and Java"
    )
    from pyspark.sql import SparkSession

    settings = {
        "spark.master": "local[1]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        # On a few hundred rows, compiling takes longer than it saves.
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.adaptive.enabled": "false",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -Duser.timezone=Asia/Tokyo",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        session = SparkSession.builder.config(map=settings).getOrCreate()
    yield session
    session.stop()
