"""A program written against a release works with this one."""

from itertools import islice

import pytest

from tests.releases import interface
from tests.releases.interface import breaks
from tests.releases.recordings import RECORDINGS
from tests.support.fixtures import running_api


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with running_api(tmp_path_factory.mktemp("interface")) as running:
        yield running


@pytest.fixture
def released(release):
    return release.read_json("interface.json")


def test_the_first_release_is_recorded():
    assert "1.0.0" in map(str, RECORDINGS)


def test_routes_and_their_fields_stay(released, api):
    assert breaks(released["routes"], interface.of_routes(api)) == []


def test_training_methods_and_their_parameters_stay(released, api):
    assert breaks(released["methods"], interface.of_methods(api)) == []


def test_commands_and_their_flags_stay(released):
    assert breaks(released["commands"], interface.of_commands()) == []


def test_settings_stay(released):
    assert breaks(released["settings"], interface.of_settings()) == []


def test_classes_and_functions_stay(released):
    assert breaks(released["python"], interface.of_python(released["imports"])) == []


def test_the_starter_corpus_becomes_a_matrix_as_in_the_first_examples():
    # These paths are the released ones, and must not follow a module that moves.
    from mailtailor.filtering.learning.matrix import presence, vocabulary
    from mailtailor.mail.starter import read_starter

    mail = list(islice(read_starter(), 5))
    bags = [document.bag for document in mail]
    assert presence(bags, vocabulary(bags)).shape == (5, len(vocabulary(bags)))
    assert {document.label for document in mail} <= {"spam", "ham"}


@pytest.mark.parametrize(
    ("current", "expected"),
    [
        ({"f": "", "f > x": "=a =b", "f > y": "", "g": "", "g > z": "required"}, []),
        ({"f": ""}, ["f > x: gone"]),
        ({"f": "", "f > x": "=b"}, ["f > x: lost =a"]),
        ({"f": "", "f > x": "=a required"}, ["f > x: now required"]),
        ({"f": "", "f > x": "=a", "f > y": "required"}, ["f > y: now required"]),
    ],
)
def test_only_optional_additions_break_nothing(current, expected):
    assert breaks({"f": "", "f > x": "=a"}, current) == expected
