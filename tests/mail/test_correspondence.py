import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailtailor.labels import digests
from mailtailor.mail import correspondence
from mailtailor.mail.correspondence import head_of

OURS = {"mx.example.org"}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("value", "failed"),
    [
        ("mx.example.org; dmarc=fail header.from=example.net", True),
        ('(by us) "MX.example.org" 1;\n\tspf=pass;\n\t(policy) DMARC = Fail (p=none)', True),
        ('mx.example.org; spf=none smtp.helo=("; dmarc=fail', True),
        ("mx.example.org; dmarc=pass\nAuthentication-Results: mx.example.org; dmarc=fail", True),
        ("mx.example.org; dmarc=pass; arc=pass (i=1 dmarc=fail)", False),
        ("mx.example.org; spf=fail; dkim=fail; dmarc=none", False),
        ("mx.example.org; dmarc=temperror", False),
        ("mx.example.org.example.net; dmarc=fail", False),
        ("mx.example.org; none\n\nAuthentication-Results: mx.example.org; dmarc=fail", False),
    ],
)
def test_only_the_sites_report_of_a_failure_counts(value, failed, line_end):
    head = head_of(f"Authentication-Results: {value}\n".replace("\n", line_end).encode())
    assert correspondence.failed_dmarc(head, OURS) == failed
    assert not correspondence.failed_dmarc(head, ())


def test_recipients_are_addresses_and_never_names():
    head = head_of(
        b'To: "x@example.org, \\"X\\"" <A@example.org>,\r\n b@example.org (y@example.org)\r\n'
        b"Cc: =?utf-8?q?z@example.org?= <o'c@example.org>, undisclosed:;\r\nReply-To: r@example.org"
    )
    assert correspondence.recipients(head) == ["a@example.org", "b@example.org", "o'c@example.org"]


@given(st.lists(st.sampled_from([*'"()<>\\;, \n\r@a', "dmarc=fail", "\udcff"])).map("".join))
def test_no_value_makes_it_raise(value):
    fields = ("From", "To", "References", "Authentication-Results")
    head = head_of("".join(f"{f}: {value}\n" for f in fields).encode(errors="surrogateescape"))
    assert all("@" in address for address in correspondence.recipients(head))
    assert all(map(digests.of_text, correspondence.cited_ids(head)))
    assert not correspondence.is_only_from(head, "bob@example.org")
    assert not correspondence.failed_dmarc(head, OURS)


def test_stored_digests_never_change():
    assert digests.of_address("Bob+news@Example.org").hex() == "0149f40bf1ba7c1e"
