import subprocess
import sys
import tarfile
from collections import Counter
from pathlib import Path

import pytest

from mailtailor.features.packing import pack
from mailtailor.features.reading import FEATURE_VERSION, read_messages, words_of
from mailtailor.features.starter import CLASSIC, MODERN, STARTER_FILES, read_corpus, read_starter
from scripts.build_modern import written_mail

SCRIPT = Path(__file__).parents[2] / "scripts" / "build_starter.py"


@pytest.fixture(scope="module")
def starter():
    return list(read_starter())


def test_the_starter_has_the_current_feature_version(starter):
    versions = {document.feature_version for document in starter}
    assert versions == {FEATURE_VERSION}, "rebuild it with scripts/build_starter.py"


def test_the_starter_is_whole_and_small(starter):
    assert Counter(document.label for document in starter) == {"spam": 1896, "ham": 4150}
    assert len({document.id for document in starter}) == len(starter)
    assert len(STARTER_FILES[CLASSIC].read_bytes()) < 5_000_000


def test_the_modern_corpus_holds_all_the_written_mail_as_it_reads_today():
    shipped = {(each.id, each.label, pack(each.bag)) for each in read_starter(MODERN)}
    written = {(each.id, each.label, pack(each.bag)) for each in written_mail()}
    assert not written - shipped, "rebuild it with scripts/build_modern.py"


@pytest.mark.parametrize(("word", "label"), [("mortgage", "spam"), ("$", "spam"), ("wrote", "ham")])
def test_the_starter_knows_words_by_their_current_hashes(starter, word, label):
    (feature,) = words_of(f"Subject:\n\n{word}".encode())
    labels = Counter(document.label for document in starter if feature in document.bag.features)
    assert labels[label] > max(100, labels.total() / 2)


def test_the_script_builds_the_same_file_from_folders_and_from_an_archive(tmp_path):
    mail = {
        "easy_ham_2/001.ab": ("ham", b"From: nora@example.org\nSubject: Lunch\n\nat noon, at one"),
        "spam/002.cd": ("spam", b"Subject: Offer\n\nfree lunch at https://example.com"),
        "spam/003.ef": ("spam", b"Subject:\n\n"),
    }
    with tarfile.open(tmp_path / "mail.tar.xz", "w:xz") as archive:
        for number, (name, (label, raw)) in enumerate(reversed(mail.items())):
            path = tmp_path / "corpus" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(raw)
            archive.add(path, f"{number}.{label}.eml")
    (tmp_path / "corpus" / "spam" / "cmds").write_text("mv 1 002.cd\n")

    for source, output in [("corpus", "a.npz"), ("mail.tar.xz", "b.npz")]:
        command = [sys.executable, SCRIPT, source, "--output", output]
        subprocess.run(command, cwd=tmp_path, check=True)

    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()
    with (tmp_path / "a.npz").open("rb") as file:
        built = {each.id: (each.label, pack(each.bag)) for each in read_corpus(file)}
    uploaded = [(label, read_messages([raw])[0]) for label, raw in mail.values()]
    assert built == {each.id: (label, pack(each.bag)) for label, each in uploaded}
