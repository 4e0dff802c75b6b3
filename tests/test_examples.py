"""The two experiments run, here on less data than the docs use."""

import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def table_of(monkeypatch, capsys):
    def table_of(script, *arguments):
        """The cells of each row, by the first."""
        monkeypatch.setattr(sys, "argv", [script, *arguments])
        runpy.run_path(str(EXAMPLES / script), run_name="__main__")
        rows = (line.split("|")[1:-1] for line in capsys.readouterr().out.splitlines()[2:])
        return {name.strip(): [cell.strip() for cell in cells] for name, *cells in rows}

    return table_of


def test_iris_needs_a_curved_border_for_versicolor(table_of):
    table = table_of("iris_kernels.py", "--folds=2", "--repeats=1")
    errors = {name: [float(cell.split()[0]) for cell in cells] for name, cells in table.items()}
    assert len(errors) == 8
    assert errors["linear"][0] == 0
    assert errors["linear"][1] > 0.2 > errors["RBF, gamma 1"][1]


def test_pebl_beats_taking_the_unlabelled_as_negative(table_of):
    table = table_of("positive_only.py", "--rows=160", "--repeats=1", "--labelled=0.5")

    def mean_f1(name):
        return sum(float(cell.split("/")[1]) for cell in table[name][1:]) / 3

    assert mean_f1("`PEBL`") > mean_f1("SVM, U as negative")
