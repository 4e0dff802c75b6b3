import pytest

from tests.support.made_up import about


@pytest.fixture
def trained(api):
    """Alice has 60 messages and a model; Bob has mail and no model of his own."""
    api.add_public_mail()
    api.upload("alice", about("meeting", count=40) + about("offer", count=20, seed=1))
    api.upload("bob", about("garden", count=2))
    api.train(users=["alice"], method="svm")
    return api
