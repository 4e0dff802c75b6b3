import pytest

from tests.releases.recordings import RECORDINGS


@pytest.fixture(params=RECORDINGS, ids=str)
def release(request):
    return request.param
