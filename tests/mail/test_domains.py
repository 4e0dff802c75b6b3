import pytest

from mailtailor.features.reading import words_of
from tests.support.made_up import message


@pytest.mark.parametrize(
    ("host", "links"),
    [
        ("mail.shop.example", {"mail.shop.example", "shop.example"}),
        ("mail.shop.co.uk", {"mail.shop.co.uk", "shop.co.uk"}),
        ("www.shop.com.au", {"shop.com.au"}),
        ("someone.github.io", {"someone.github.io"}),
        ("192.0.2.7", {"192.0.2.7"}),
    ],
)
def test_a_public_suffix_is_no_link(host, links):
    words = words_of(message(f"https://{host}/")).values()
    assert {word.removeprefix("link:") for word in words if word.startswith("link:")} == links
