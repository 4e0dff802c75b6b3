import json
import re
from dataclasses import asdict

import pytest

from mailtailor.evaluation.metrics import measure
from mailtailor.reports import Curve, document, roc_chart, section, table
from mailtailor.reports.evaluation import evaluation_report
from mailtailor.reports.roc import Plane

MARKUP = "<img src=x>"


def evaluation():
    truth, scores = [0, 0, 1, 0, 1, 1], [0.1, 0.2, 0.3, 0.7, 0.8, 0.9]
    quality = asdict(measure(truth, scores, ["spam" if s > 0.5 else "ham" for s in scores]))
    counts = {"spam": 3, "ham": 3, "labelled": 0, "unusable": 0}
    return counts | {
        "model": "personal",
        "spam_threshold": 0.5,
        "personal": quality,
        "base": quality,
    }


def test_each_tenfold_of_ham_lost_takes_the_same_width():
    plane = Plane.around([Curve("a", [(0, 0), (0.0002, 0.5), (1, 1)])])
    places, names = zip(*plane.ticks(), strict=True)
    assert names == ("0%", "0.01%", "0.1%", "1%", "10%", "100%")
    assert places == pytest.approx([0, 11.11, 33.33, 55.56, 77.78, 100])
    assert plane.place(0.01, 0.75) == (55.56, 25)


def test_text_stays_text():
    parts = table([MARKUP], [[MARKUP, MARKUP]]), roc_chart([Curve(MARKUP, [(0, 0), (1, 1)])])
    html = document(MARKUP, section(MARKUP, *parts, MARKUP, note=MARKUP), lead=MARKUP)
    assert MARKUP not in html
    assert html.count("&lt;img src=x&gt;") == 11


def test_a_report_has_every_user_and_loads_nothing():
    one = evaluation()
    html = evaluation_report(
        {"mean": one, "users": {"alice": one, MARKUP: one}, "skipped": {"bob": "Only ham."}}
    )
    assert "Mean over users" in html
    assert "bob is left out.</strong> Only ham." in html
    assert html.count("<dd>0.8889</dd>") == 4
    assert MARKUP not in html
    assert not re.search(r'(src|href)="|url\(|@import|https?://', html)


def test_the_slider_starts_at_the_threshold_in_use():
    html = evaluation_report({"users": {"alice": evaluation()}, "skipped": {}})
    stops = json.loads(re.search(r"data-stops='([^']+)'", html)[1])
    start = int(re.search(r'name="stop" max="\d+" value="(\d+)"', html)[1])
    assert stops[start][:3] == [0.5, 1, 2]
    assert (stops[0][1:3], stops[-1][1:3]) == ([3, 3], [0, 0])
