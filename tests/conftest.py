import gc
import os

import pytest
from hypothesis import settings as hypothesis_settings

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

pytest.register_assert_rewrite("tests.support")

# The developer's own server must be out of the tests' reach.
for name in [name for name in os.environ if name.startswith("MAILTAILOR_")]:
    del os.environ[name]

pytest_plugins = ["tests.support.deployment", "tests.support.fixtures"]


def pytest_addoption(parser):
    parser.addoption("--servers", action="store_true", help="also test against real programs")


def pytest_collection_finish():
    # The libraries stay for good, and each walk through them takes a third of a second.
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--servers"):
        for item in items:
            if item.get_closest_marker("servers"):
                item.add_marker(pytest.mark.skip(reason="needs --servers"))
