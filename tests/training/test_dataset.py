"""What a training is given of the stored mail."""

import numpy as np
import pytest

from mailtailor.accounts.users import user_named
from mailtailor.features.document import FEATURE_VERSION, HASH_BITS, Namespace
from mailtailor.store import corpora, messages
from mailtailor.training import dataset
from tests.support.made_up import about, message


def salted(number):
    hidden = " ".join(f"salt{n}" for n in range(200))
    return f"Content-Type: text/html\nSubject: {number}\n\nBuy <p hidden>{hidden}</p>".encode()


def loaded(api):
    with api.service.db.reading() as tx:
        user = user_named(tx, "alice")
        shared = dataset.load_shared(tx, tuple(corpora.listed(tx)), (user.id,))
        return dataset.mailbox_of(tx, user.id, FEATURE_VERSION), shared.background.pool[user.id]


@pytest.mark.parametrize(("older", "used"), [(1, True), (10, False)])
def test_a_new_kind_of_feature_is_used_only_when_nearly_all_rows_can_have_it(api, older, used):
    api.add_public_mail()
    api.upload("alice", [salted(number) for number in range(40)])
    with api.service.db.writing() as tx:
        user = user_named(tx, "alice")
        rows = messages.sample(tx, user.id, older)
        messages.change(tx, user.id, {row.id: {"feature_version": 1} for row in rows})
    mailbox, pooled = loaded(api)
    for bags in (mailbox.bags, pooled):
        namespaces = np.concatenate([bag.features for bag in bags]) >> HASH_BITS
        assert (Namespace.HIDDEN in namespaces) == used
        assert Namespace.SUBJECT in namespaces


def test_random_words_cannot_make_a_training_large(api, monkeypatch):
    monkeypatch.setattr(dataset, "MAILBOX_FEATURES", 10_000)
    monkeypatch.setattr(dataset.inputs, "POOL_MESSAGES", 30)
    api.add_public_mail()
    api.upload("alice", [message(" ".join(f"w{m}x{n}" for n in range(3000))) for m in range(20)])
    api.upload("alice", about("garden", count=3), label="ham")
    mailbox, pooled = loaded(api)
    assert max(len(bag.features) for bag in mailbox.bags) == dataset.MESSAGE_FEATURES
    assert sum(len(bag.features) for bag in mailbox.bags) < 12_500
    assert (mailbox.labels == 0).sum() == 3
    assert sum(len(bag.features) for bag in pooled) < 30 * 300 + dataset.MESSAGE_FEATURES
