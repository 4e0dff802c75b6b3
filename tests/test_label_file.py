import pytest

from mailtailor.errors import Invalid
from mailtailor.label_file import read_labels


def read(text, user="ada", encoding="utf-8"):
    return read_labels("labels.csv", text.encode(encoding), user)


@pytest.mark.parametrize(
    "text",
    [
        "id,label\na,spam\nb,ham\n",
        "\ufeffid,label\r\na,spam\r\nb,ham",
        "id;label\na;spam\nb;ham\n",
        "label\tid\nspam\ta\nham\tb\n",
        "Checked in May\n\nId, Label\n a , SPAM \n\n,\nb,Ham\n",
        'id,subject,label\na,"One, and\ntwo",spam\nb,,ham\nc,Not looked at,\n',
        "id,label\na,spam\nb,ham\na,spam\n",
    ],
)
def test_every_way_to_save_it_gives_the_same_labels(text):
    assert read(text) == {"ada": {"a": "spam", "b": "ham"}}


def test_a_column_of_users_covers_many():
    labels = read("user,id,label\nada,a,spam\nbob,a,ham\n", user=None)
    assert labels == {"ada": {"a": "spam"}, "bob": {"a": "ham"}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,spam\n", "needs a header row"),
        ("id,label\n", "has no labels"),
        ("id,label\na,spam\nb,junk\n", "line 3: the label must be spam or ham, not 'junk'"),
        ("id,label\na,spam\na,ham\n", "line 3: a is labelled both"),
    ],
)
def test_a_bad_file_names_the_cause(text, cause):
    with pytest.raises(Invalid, match=cause):
        read(text)


def test_another_encoding_names_the_way_out():
    with pytest.raises(Invalid, match="Save it as 'CSV UTF-8'"):
        read("id,label\na,spam\n", encoding="utf-16")


def test_labels_need_an_owner():
    with pytest.raises(Invalid, match="name one with --user"):
        read("id,label\na,spam\n", user=None)
