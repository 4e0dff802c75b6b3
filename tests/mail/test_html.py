"""What a browser would show of HTML, and nothing else, gives words."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailtailor.features.reading import text_of, words_of

HTML = b"Content-Type: text/html; charset=utf-8\n\n"
PREVIEW = "Five walks for the first warm weekend of the year, and where to have lunch on each. "


def shown(markup):
    return " ".join(text_of(HTML + markup.encode()).split())


def features(markup):
    return set(words_of(HTML + markup.encode()).values())


@pytest.mark.parametrize(
    "markup",
    [
        '<a title="<!--">one two</a>',
        "<style-x>one</style-x> <scripts>two",
        '<img alt="a > b" style="color:red">one two',
        "one <!-- <p>no --!> two<!--> <?no?><![CDATA[no]]>",
        "<title>no</title>one<script>'</p>no'</script\n> <style/>no</style>two",
        "<iframe>no</iframe>o&#110;&#x65 t\0wo",
        "<noScript><b>one</b></noscript> two",
        "one</p>two",
        "one</br>two",
        "</body></html>one<h2>two</h3>",
        "o<b>n</b>e<span style='display:block'>two</span>",
        "o<div style='display:inline'>n</div>e t<img src=a.gif width=0>wo",
    ],
)
def test_markup_is_no_text(markup):
    assert shown(markup) == "one two"


HIDING_STYLES = [
    "display:none",
    "DISPLAY : None !important; display:block",
    "display:/**/none",
    r"displ\61 y:n\one",
    "display&#58;none",
    "visibility:hidden",
    "visibility:collapse",
    "opacity:0",
    "opacity:.01",
    "font-size:0",
    "font-size:1px",
    "font-size:0.05em",
    "font-size:5%",
    "font:400 0/0 a",
    "color:white",
    "color:#FFF",
    "color:#fefefe",
    "color:rgb(255 255 255)",
    "color:hsl(0,0%,100%)",
    "color:transparent",
    "color:rgba(0,0,0,0)",
    "color:navy;background:#000080 none",
    "background-color:black",
    "max-height:0;overflow:hidden",
    "overflow:hidden;width:1px",
    "position:absolute;left:-9999px",
    "text-indent:-100em",
    "clip:rect(0,0,0,0)",
    "transform:scale(0)",
]


@pytest.mark.parametrize("style", HIDING_STYLES)
def test_a_style_hides_text_and_splits_no_word(style):
    assert shown(f'fr<span style="{style}">no <b>never</b></span>ee') == "free"


@pytest.mark.parametrize(
    "markup",
    [
        "fr<div hidden>no<br><div>never</div>no</div>ee",
        "fr<br hidden><img hidden><wbr hidden>ee",
        "fr<template><p>no</template>ee",
        "fr<font color=FFFFFF>no</font>ee",
        "fr<span style='font-size:0'> </span>ee",
        "<div hidden/>no</div>free",
        "<p hidden>no<p>free",
        "<p hidden>no<div>free",
        "<ul><li hidden>no<ul><li>never</ul><li>free",
        "<table><tr><td hidden>no<td>free",
        "<table><tr hidden><td>no<tr><td>free",
        "<table><tr><td><font color=white>no</table>free",
        "<table bgcolor=red><tr><td><font color=#f00>no</font>free",
        "<body bgcolor=black text=black>no<font color=white>free",
        "<span hidden><div></span>no</div></span>free",
        "<b hidden><div>no</b>free</div>",
        "<b><div hidden></b>no</div>free",
        "<div hidden>" + "<b>" * 1000 + "no</div>free",
        "<i>" * 1000 + "<div hidden>no</div>free",
        "<style>.a, #b {display: none}</style><p class='x a'>no<p id=b>no<p>free",
        "<style><!-- p {color: white} --></style><p>no</p>free",
    ],
    ids=lambda markup: markup[:60],
)
def test_hidden_text_ends_where_a_browser_ends_it(markup):
    assert shown(markup) == "free"


@pytest.mark.parametrize(
    "markup",
    [
        "<div style='font-size:0'><p style='font-size:14px'>one two",  # the usual way to columns
        "<div style='visibility:hidden'><b style='visibility:visible'>one two",
        "<div hidden style='display:block'>one two",
        "<p style='display:none;display:block'>one two",
        "<p style='font-family:\"a;display:none;\"'>one two",
        "<p style='height:0;mso-hide:all;font:100 9pt a;color:#999'>one two",
        "<p style='color:white;background:url(night.jpg)'>one two",
        "<p style='color:white;background:var(--brand)'>one two",
        "<table><tr><td background=night.jpg><font color=white>one two",
        "<table><tr><td bgcolor=navy><font color=white>one two",
        "<font color=white><a href=x>one</a><table><tr><td>two",
        "<font color='red;display:none'>one two",
        "<font size=0>one two",
        "<td hidden>one two",
        "one<font color=white> </font>two",
        "<body bgcolor=black><p><font color=white>one<p>two",
        "<style>.top {background: navy}</style><p class=top style='color:white'>one two",
        "<style>.top p {background: navy}</style><div class=top><p style='color:white'>one two",
        "<style>@media print {p {display: none}} div p {opacity: 0}</style><p>one two",
        "<style>.a {display: none} .b {display: block}</style><p class='b a'>one two",
        "<style>@media screen {.a {display: block !important}}</style><p class=a hidden>one two",
    ],
)
def test_text_that_shows_is_read(markup):
    assert shown(markup) == "one two"


def test_a_preview_line_is_no_feature():
    padded = PREVIEW + "&#847;&zwnj;&nbsp;" * 200
    assert features(f"<div hidden>{padded}</div>hello") == {"hello"}


def test_much_hidden_text_is_a_feature():
    salt = f"<div hidden>{PREVIEW * 3}</div>"
    assert features(salt + "hello " * 99) == {"hello", "hidden-text:much"}
    assert features(salt + "hello") == {"hello", "hidden-text:much", "hidden-text:most"}


def test_code_is_not_hidden_text():
    assert features(f"<style>{PREVIEW * 9}</style><script>{PREVIEW * 9}</script>hello") == {"hello"}


def test_hidden_links_give_no_host():
    assert features("<p hidden><a href='https://example.org'>https://example.net</a>") == set()


@pytest.mark.parametrize("unit", ["<div>", "<b><p></i>", "<table><tr><td>", "<font color=red>"])
def test_text_after_deep_nesting_is_read(unit):
    assert shown(unit * 5000 + "end") == "end"


TAGS = st.sampled_from("a b body div font h1 li p span table td tr".split())  # noqa: SIM905


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(TAGS.map("<{}>".format) | TAGS.map("</{}>".format) | st.just(" x ")))
def test_no_order_of_plain_tags_hides_text(pieces):
    assert shown("".join(pieces)).split() == ["x"] * pieces.count(" x ")
