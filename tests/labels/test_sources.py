import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mailtailor.accounts.users import user_named
from mailtailor.features.document import FEATURE_VERSION
from mailtailor.scoring.mailbox import all_scores
from mailtailor.training.dataset import mailbox_of
from tests.support.letters import ALICE, correct, letter, reason, stored, write_to

BOB = "bob@example.net"


def labelling(api, mail):
    found = stored(api, mail)
    return found["label"], found["label_source"], found["reason"]


def test_forwarding_a_spam_does_not_make_its_copies_ham(api):
    spam = letter("desk@prize.example")
    forward = spam.replace(b"desk@prize.example", ALICE.encode()).replace(
        b"To: alice", b"To: abuse"
    )
    api.upload(ALICE, [forward], folder="Sent")
    assert reason(api, spam) == reason(api, forward + b"again") == "model"
    assert reason(api, forward) == "label"
    api.upload(ALICE, [spam], folder="Junk")
    (copy,) = api.classify(ALICE, [spam + b"again"])
    assert (copy["verdict"], copy["reason"]) == ("spam", "near-copy")


@pytest.mark.parametrize("label", ["spam", "ham", None])
def test_no_import_changes_what_a_person_said(api, label):
    api.upload(ALICE, [mail := letter(BOB)], folder="Junk")
    correct(api, mail, label)
    for folder in ("Archive", "Junk", "Ham", "Junk"):
        assert api.upload(ALICE, [mail], folder=folder)["relabelled"] == 0
        assert labelling(api, mail)[:2] == (label, label and "person")


def test_a_label_that_was_undone_leaves_the_folders_their_say(api):
    api.upload(ALICE, [mail := letter(BOB)])
    correct(api, mail, "ham")
    correct(api, mail, None)
    api.upload(ALICE, [mail], folder="Junk")
    assert labelling(api, mail) == ("spam", "folder", "label")


@pytest.mark.parametrize(
    ("field", "folder"),
    [
        ("X-Spam: Yes", "Junk"),
        ("X-Spam-Flag: YES", "Junk"),
        ("X-MS-Exchange-Organization-SCL: 5", "Junk Email"),
        ("X-Forefront-Antispam-Report:\n CIP:192.0.2.1;CTRY:;\n SFV:SPM;H:x;", "Junk Email"),
        ("X-Microsoft-Antispam-Mailbox-Delivery:\n ucf:0;dest:J;OFR:SpamFilterAuthJ;", "Junk"),
        ("X-Gmail-Labels: Spam", "Spam"),
        ("MIME-Version: 1.0", "[Gmail]/Spam"),
    ],
)
def test_what_a_filter_filed_overrides_no_verdict(api, field, folder):
    code = letter("login@shop.example", field)
    before = api.classify(ALICE, [code, code + b"again"])
    api.upload(ALICE, [code], folder=folder)
    assert labelling(api, code) == ("spam", "filter", "model")
    assert api.classify(ALICE, [code, code + b"again"]) == before
    assert api.upload(ALICE, [code], label="spam")["relabelled"] == 1
    assert reason(api, code + b"again") == "near-copy"


@pytest.mark.parametrize("field", ["X-Spam-Status: No", "X-MS-Exchange-Organization-SCL: 1"])
def test_junk_that_a_filter_let_pass_is_the_owners_filing(api, field):
    api.upload(ALICE, [mail := letter(BOB, field)], folder="Junk")
    assert labelling(api, mail) == ("spam", "folder", "label")


def test_a_receipt_counts_the_labels_that_were_not_given(api):
    api.upload(ALICE, [rescued := letter(BOB)], label="ham")
    mail = [rescued, letter(BOB), letter(BOB, "X-Spam-Status: Yes, tests=MAILTAILOR_SPAM")]
    assert api.upload(ALICE, mail, folder="Junk")["label_withheld"] == {"added": 1, "duplicates": 1}


def test_training_and_figures_can_tell_sent_mail_and_a_filters_filing(api):
    sent = write_to(api, BOB)
    api.upload(ALICE, [filed := letter(BOB, "X-Spam: Yes"), letter(BOB)], folder="Junk")
    with api.service.db.reading() as tx:
        user = user_named(tx, ALICE)
        mailbox = mailbox_of(tx, user.id, FEATURE_VERSION)
    ids = [m["id"] for m in api.scores(ALICE)]
    assert mailbox.sent.tolist() == [id == stored(api, sent)["id"] for id in ids]
    assert mailbox.by_filter.tolist() == [id == stored(api, filed)["id"] for id in ids]
    correct(api, sent, None)
    assert len(all_scores(api.service, user)) == len(ids) - 1
    assert len(api.scores(ALICE, sort="doubt")) == 1


_FIRST = letter(BOB)
MAIL = [
    _FIRST,
    b"X-Spam: Yes\n" + _FIRST,
    b"X-Spam-Status: Yes, tests=MAILTAILOR_SPAM\n" + _FIRST,
    _FIRST + b"again",
    letter(BOB, "In-Reply-To: <q@example.org>"),
    letter(ALICE, "Message-ID: <q@example.org>", "Date: 5 Jan 2015 10:00 +0000", to=BOB),
]
PLACES = [{"folder": f} for f in ("INBOX", "Junk", "Junk", "Sent", "Ham", "Trash")] + [{}]
uploads = st.tuples(
    st.lists(st.sampled_from(MAIL), min_size=1, max_size=3), st.sampled_from(PLACES)
)


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(imports=st.lists(uploads, min_size=2, max_size=5), data=st.data())
def test_any_order_and_repetition_of_imports_gives_the_same_labels(api, imports, data):
    def outcome(order):
        api.ok("DELETE", f"/v1/users/{ALICE}")
        for mail, place in order:
            api.upload(ALICE, mail, **place)
        found = {m["id"]: m for m in api.scores(ALICE)}
        for item in api.classify(ALICE, MAIL):
            assert found.get(item["id"], item)["margin"] == pytest.approx(item["margin"])
        labels = api.ok("GET", f"/v1/users/{ALICE}")["labels"]
        assert labels == sum(bool(m["label"]) for m in found.values())
        return {id: (m["label"], m["label_source"], m["reason"]) for id, m in found.items()}

    assert outcome(imports) == outcome(data.draw(st.permutations(imports + imports[:2])))
