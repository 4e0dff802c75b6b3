import gzip
import io
import tarfile

from hypothesis import given, settings
from hypothesis import strategies as st

from mailtailor.mail.containers import (
    ContainerLimits,
    NotMail,
    RawMessage,
    TooLarge,
    read_stream,
    write_mbox,
)
from tests.support.containers import (
    SEPARATOR,
    contents,
    emlx_of,
    letter,
    mbox_of,
    read,
    takeout_entry,
    tar_of,
    zip_of,
)

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)

PIECES = [SEPARATOR, b"From ", b">", b"\n", b"\r\n", b"\r", b"Subject: x\n", b"To: y\n", b"\xff"]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map(b"".join)

FILES = {
    "Maildir/.J&APw-nk/cur/1:2,S": letter("A"),
    "x" * 110 + "/b.emlx": emlx_of(letter("B")),
    "Mail.mbox": takeout_entry("=?UTF-8?Q?Spam?=") * 2,
}
SAMPLES = [
    tar_of(FILES)[:5000],
    tar_of(FILES, format=tarfile.PAX_FORMAT)[:6000],
    tar_of(FILES, "bz2"),
    tar_of(FILES, "xz"),
    zip_of(FILES),
    gzip.compress(mbox_of(letter("A"), letter("B")), mtime=0),
    *FILES.values(),
]


class Trickle(io.BytesIO):
    """As a pipe, which gives what it has."""

    def __init__(self, data, step):
        super().__init__(data)
        self.step = step

    def read(self, size):
        return super().read(min(size, self.step))


@seeded
@given(st.lists(texts, min_size=1, max_size=5))
def test_any_messages_survive_an_mbox(messages):
    expected = [message.removesuffix(b"\n") + b"\n" for message in messages]
    assert contents(read(write_mbox(messages))) == expected


@seeded
@given(st.lists(texts, max_size=4), st.integers(50, 3000), st.integers(0, 6000))
def test_the_size_of_the_blocks_changes_nothing(parts, step, padding):
    data = SEPARATOR + (b"x" * padding + b"\n").join(parts)
    limits = ContainerLimits(message_bytes=2000)
    assert list(read_stream(Trickle(data, step), limits)) == read(data, message_bytes=2000)


@settings(seeded, max_examples=400)
@given(
    st.sampled_from(SAMPLES),
    st.lists(st.tuples(st.floats(0, 1), st.binary(max_size=4), st.integers(0, 4)), max_size=3),
)
def test_damage_is_refused_at_once_or_reported(sample, edits):
    data = bytearray(sample)
    for fraction, patch, replaced in edits:
        at = int(fraction * len(data))
        data[at : at + replaced] = patch
    items = read_stream(io.BytesIO(data), ContainerLimits(10_000, 100_000, 10))
    try:
        first = next(items)
    except (NotMail, TooLarge):
        return
    for item in [first, *items]:
        if isinstance(item, RawMessage) and item.folder is not None:
            assert 0 < len(item.folder.encode().decode()) <= 200
            assert min(item.folder) >= " "
