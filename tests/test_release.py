"""What is shipped is complete: the wheel built from the sdist holds every file, and runs by itself."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
JUNK = shutil.ignore_patterns("__pycache__")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for folder in ("segmentr", "templates"):
        shutil.copytree(ROOT / folder, source / folder, ignore=JUNK)
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", source], check=True, capture_output=True)
    with zipfile.ZipFile(next((source / "dist").glob("*.whl"))) as wheel:
        wheel.extractall(site)
    return site


def files_in(folder):
    return {
        file.relative_to(folder)
        for file in folder.rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }


def test_the_wheel_holds_every_file(installed):
    templates = {"templates" / file for file in files_in(ROOT / "templates")}
    assert files_in(installed / "segmentr") == files_in(ROOT / "segmentr") | templates
    assert (installed / "segmentr/py.typed").exists()


def test_kernels_run_where_no_cache_can_be_written(installed, tmp_path):
    # Permissions do not stop root, but a file in each cache folder's place stops anyone.
    site = shutil.copytree(installed, tmp_path / "site")
    blocked = tmp_path / "blocked"
    for place in (blocked, *(init.parent / "__pycache__" for init in site.rglob("__init__.py"))):
        place.touch()
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"], str(blocked))
    environment = os.environ | homes | {"PYTHONPATH": str(site), "NUMBA_CACHE_DIR": ""}
    script = "import segmentr as sg; print(sg.__file__, sg.core.gower_matrix([[-10.0], [-5.0], [0.0]])[0, 1])"
    ran = subprocess.run(
        [sys.executable, "-c", script], env=environment, cwd=tmp_path, capture_output=True, text=True
    )
    assert ran.stdout.split() == [str(site / "segmentr/__init__.py"), "0.5"], ran.stderr
