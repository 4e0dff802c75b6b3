"""`mailtailor compare`, run inside the test's process."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file, make_circles

from mailtailor.cli import main
from mailtailor.comparing.estimators import RECIPES
from tests.tpn2.samples import documents, points

EXAMPLES = Path(__file__).parents[2] / "examples"
MAILBOX = "examples/mailbox.mbox --labels examples/labels.csv"


@pytest.fixture
def compare(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(EXAMPLES)
    X, _, truth = points(30, 0, 30)
    save("points.csv", X, truth)
    for name, seed in (("own.svm", 0), ("public.svm", 1)):
        X, _, truth = documents(30, 0, 30, seed)
        dump_svmlight_file(X, 2 * truth - 1, name)

    def compare(arguments, expect=0):
        monkeypatch.setattr(sys, "argv", ["mailtailor", "compare", *arguments.split()])
        with pytest.raises(SystemExit) as ending:
            main()
        printed = capsys.readouterr()
        assert ending.value.code == expect, printed
        return json.loads(printed.out) if "--json" in arguments else printed

    return compare


def save(name, X, y):
    np.savetxt(name, np.column_stack([X, y]), "%g", ",")


def test_the_example_mailbox_gives_a_table_and_a_report(compare):
    printed = compare(f"{MAILBOX} --method nbm,tpn2 --report report.html")
    summary, headers, _, *rows = printed.out.splitlines()
    assert summary == "50 spam and 98 ham. Holdout of 30%."
    assert headers.split()[2:6] == ["AUC", "F1", "Ham", "lost"]
    aucs = {row.split()[0]: row.split()[2] for row in rows}
    assert set(aucs) == {"nbm", "tpn2"}
    assert list(aucs.values()) == sorted(aucs.values(), reverse=True)
    assert min(map(float, aucs.values())) > 0.9
    html = Path("report.html").read_text(encoding="utf-8")
    assert html.count("<polyline") == 2
    assert all(f"<td>{auc}</td>" in html for auc in aucs.values())


def test_every_method_runs_on_a_table(compare):
    results = compare("points.csv --json")["results"]
    assert {result["method"] for result in results} == set(RECIPES)
    assert min(result["auc"] for result in results) > 0.9


@pytest.mark.parametrize(
    ("validation", "tested"),
    [
        ("holdout --test-share 0.5", range(30, 31)),
        ("k-fold --folds 3", range(60, 61)),
        ("leave-one-out", range(60, 61)),
        ("bootstrap --folds 10", range(180, 260)),  # a sample leaves out about 37%
    ],
)
def test_each_validation(compare, validation, tested):
    (result,) = compare(f"points.csv --method nb --json --validation {validation}")["results"]
    assert sum(result["confusion"].values()) in tested
    assert result["f1"] > 0.9
    assert (result["auc_interval"] is None) == validation.startswith("bootstrap")


def test_the_search_finds_the_kernel_that_fits(compare):
    save("rings.csv", *make_circles(120, factor=0.2, noise=0.05, random_state=0))
    printed = compare("rings.csv --method svm,pebl --kernel linear --kernel rbf -C 1 -C 10")
    assert "SVM of svm: rbf" in printed.out
    assert "SVM of pebl: rbf" in printed.out


def test_svmlight_and_a_parameter(compare):
    command = "own.svm --public public.svm --method tpn2 --json --param p="
    right, wrong = (compare(command + p)["results"][0] for p in ("0.5", "0.05"))
    assert right["auc"] > 0.95
    assert right["roc"] != wrong["roc"]


def test_what_is_left_out_is_reported(compare):
    first, second, *_ = Path("own.svm").read_text().splitlines()
    disputed = "-1" + second.removeprefix("1")
    Path("more.svm").write_text(f"{first}\n{disputed}\n0 1:1\n1 nonsense\n")
    printed = compare("own.svm more.svm --public public.svm --method svm", expect=4)
    assert "given as both spam and ham" in printed.err
    assert "2 unusable, 1 repeated, 1 unlabelled" in printed.err
    assert printed.out.startswith("29 spam and 30 ham.")


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("", 2, "Give mail with"),
        ("examples/mailbox.mbox", 2, "has no labels"),
        ("own.svm", 2, "give --public"),
        ("own.svm --public-spam examples/spam.eml", 2, "cannot be mixed"),
        ("points.csv --folds 10", 2, "--folds needs"),
        ("points.csv --keep 2", 2, "--keep needs"),
        ("points.csv --max-ham-lost 0.1", 2, "is for mail"),
        ("points.csv -C nan", 2, "Invalid value"),
        ("points.csv --report nowhere/report.html", 2, "no folder"),
        ("missing.csv", 1, "missing.csv: No such file"),
        ("points.csv --method tpn2", 1, "no method 'tpn2'"),
        ("points.csv --method nb --kernel rbf", 1, "No chosen method has an SVM"),
        ("points.csv --param depth=3", 1, "parameter 'depth'"),
        ("points.csv --method positive-nb --param prior=2", 1, "'prior' parameter"),
        ("points.csv --labelled 0 --method pebl", 1, "needs some labelled positives"),
        ("points.csv --validation k-fold --folds 31", 1, "at least 31 of each class"),
        ("own.svm --public public.svm --param p=2", 1, "tpn2: --param p:"),
        ("own.svm --public own.svm", 1, "public mail needs both"),
        (f"{MAILBOX} --select wrapper", 1, "hours: wrapper has"),
        (f"{MAILBOX} --validation leave-one-out --max-minutes 10", 1, "each method 148 times"),
    ],
)
def test_a_refusal_names_its_cause(compare, arguments, code, cause):
    assert cause in compare(arguments, expect=code).err
