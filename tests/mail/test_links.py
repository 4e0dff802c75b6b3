import pytest

from mailtailor.features.reading import words_of


def hosts(body, media_type="text/plain"):
    words = words_of(f"Content-Type: {media_type}; charset=utf-8\n\n{body}".encode()).values()
    return {word.removeprefix("link:") for word in words if word.startswith("link:")}


@pytest.mark.parametrize(
    "address",
    [
        "https://prize&#46;example/a",
        "https&colon;&sol;&sol;prize&period;example",
        "https://%70rize%2Eexample",
        "https://pri&shy;ze.exa\u200bmple",
        "https://pri%E2%80%8Bze.example",
        " ht\ttps://pri\nze.example",
        "https://\uff50rize\u3002example",
        "HTTPS://PRIZE.EXAMPLE.:8443?a",
        "https://bank.example@x y@prize.example",
        "https://" + "x" * 3000 + "@prize.example",
        "https://prize.example\\@bank.example",
        "https:\\\\prize.example",
        "https:prize.example",
        "//prize.example",
        "www.prize.example/now",
        "prize.example",
        "prize%2eexample:80/now",
    ],
    ids=lambda address: ascii(address[:40]),
)
def test_a_link_leads_where_a_browser_goes(address):
    assert hosts(f'<a href="{address}">go</a>', "text/html") == {"prize.example"}


@pytest.mark.parametrize(
    "address", ["#top", "/a.b", "../a", "index.html", "mailto:a@b.example", "tel:1.2", "cid:a.b"]
)
def test_other_addresses_name_no_host(address):
    assert hosts(f'<a href="{address}"><img src="logo.webp"></a>', "text/html") == set()


@pytest.mark.parametrize(
    "text",
    [
        "See https://prize.example/a.b/c, now",
        "(https://pri\u200bze%2Eexample)",
        "See www.prize.example.",
        "WWW.PRI\u00adZE.EXAMPLE",
        "Go:prize.example/now",
        "请看www.prize.example吧",
    ],
)
def test_links_in_text(text):
    assert hosts(text) == hosts(f"<p><b></b>{text}", "text/html") == {"prize.example"}


def test_prose_and_paths_are_no_links():
    assert hosts("and/or 1.5/2 a/b.cd/e nora@example.org/ index.html/ awww.so.nice") == set()


def test_pictures_and_redirections_give_their_hosts():
    markup = '<a href="http://a.example/?to=http://b.example"><img src="//c.example/d.png"></a>'
    assert hosts(markup, "text/html") == {"a.example", "b.example", "c.example"}
