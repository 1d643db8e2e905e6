"""Where the public data sets are."""

import os
from pathlib import Path


def public_data(name=""):
    """A file in the folder of public data sets."""
    if "SEGMENTR_TEST_DATA" not in os.environ:
        raise FileNotFoundError("needs SEGMENTR_TEST_DATA")
    return Path(os.environ["SEGMENTR_TEST_DATA"], name)
