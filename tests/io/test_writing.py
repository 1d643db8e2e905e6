import errno
import io
import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmentr.errors import InputError
from segmentr.io.writing import csv_bytes, write_file, write_files


def read_back(table):
    return pd.read_csv(io.BytesIO(csv_bytes(table)), dtype=str, keep_default_na=False)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_csv_starts_with_the_mark_that_excel_needs():
    assert csv_bytes(pd.DataFrame({"名": ["张三"]})).decode() == '\ufeff"名"\n"张三"\n'


def test_ordinary_ids_join_back():
    ids = ["+4412345", "007", "-12", "NA", "a,b", 'say "hi"', "two\nlines", "x=1"]
    table = pd.DataFrame({"n": range(len(ids))}, index=pd.Index(ids, name="customer"))
    assert read_back(table)["customer"].tolist() == ids


@pytest.mark.parametrize("text", ["=1+1", "+SUM(A1)", "-2+3", "@SUM(A1)", " =1", "\t=1", "＝1"])
@pytest.mark.parametrize("dtype", [object, "category", "string"])
def test_formulas_are_defused_in_cells_and_headers(text, dtype):
    back = read_back(pd.DataFrame({text: pd.Series([text], dtype=dtype)}))
    assert list(back.columns) == back.iloc[0].tolist() == [f"'{text}"]


def test_numbers_dates_and_blanks():
    table = pd.DataFrame(
        {"x": [-1.5, None], "day": pd.to_datetime(["2024-03-04", None]), "n": pd.array([1, None], "Int64")}
    )
    assert read_back(table).to_numpy().tolist() == [["-1.5", "2024-03-04", "1"], ["", "", ""]]


@given(st.lists(st.text(st.characters(exclude_categories=["Cs", "Cc"])), min_size=1))
def test_any_text_reads_back_but_for_a_guard(texts):
    back = read_back(pd.DataFrame({"row": range(len(texts)), "text": texts}))["text"]
    assert all(got in (text, f"'{text}") for got, text in zip(back, texts, strict=True))


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), InputError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failure_leaves_the_previous_output_whole(tmp_path, monkeypatch, failure, raised):
    write_files(tmp_path, {"a": b"old", "b": b"old"})
    outcomes = iter([None, failure])

    def fsync(_):
        if outcome := next(outcomes):
            raise outcome

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(raised):
        write_files(tmp_path, {"a": b"new", "b": b"new"})
    assert contents(tmp_path) == {"a": b"old", "b": b"old"}


def test_an_interrupt_between_renames_does_not_mix_old_and_new(tmp_path, monkeypatch):
    write_files(tmp_path, {"a": b"old", "b": b"old"})
    replace = Path.replace

    def interrupted(self, target):
        monkeypatch.setattr(Path, "replace", replace)
        replace(self, target)
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_files(tmp_path, {"a": b"new", "b": b"new"})
    assert contents(tmp_path) == {"a": b"new", "b": b"new"}


def test_an_input_is_never_overwritten_even_through_a_link(tmp_path):
    source = write_file(tmp_path / "in" / "customers.csv", b"mine")
    (tmp_path / "link").symlink_to(source.parent)
    with pytest.raises(InputError, match="is an input"):
        write_files(tmp_path / "link", {"report.html": b"", "customers.csv": b"new"}, [source])
    assert contents(source.parent) == {"customers.csv": b"mine"}


def test_a_file_in_the_folders_place_is_refused(tmp_path):
    write_file(tmp_path / "out", b"")
    with pytest.raises(InputError, match="is a file, not a folder"):
        write_files(tmp_path / "out" / "deeper", {"a": b""})
