import pytest


@pytest.fixture
def api(make_api):
    """With a base model. Addresses at example.org become users at their first delivery."""
    api = make_api(user_domains="example.org")
    api.add_public_mail()
    api.train()
    return api
