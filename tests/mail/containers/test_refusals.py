"""What is not mail, what is damaged, and what is too much."""

import bz2
import gzip
import lzma
import random
import tarfile
import zipfile
import zlib

import pytest

from mailtailor.mail.containers import NotMail, Skipped, TooLarge, read_single
from tests.support.containers import contents, letter, mbox_of, read, tar_of, zip_of

A, B = letter("A"), letter("B")
MANY = [letter(n, random.Random(n).randbytes(2000).hex()) for n in range(300)]
COMPRESSORS = [gzip.compress, bz2.compress, lambda data: lzma.compress(data, preset=0)]


@pytest.mark.parametrize(
    ("data", "advice"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", r"\.msg.*\.eml"),
        (b"!BDN\x00\x00", r"\.pst.*readpst"),
        (b"%PDF-1.7\n", r"PDF.*\.eml"),
        (b"7z\xbc\xaf\x27\x1c", "7z.*unpack"),
        (b"\x28\xb5\x2f\xfd\x00", "zstd.*Dovecot.*IMAP"),
        (b"Dovecot-LZ4\x0d\x2a\x9b\xc5\x00", "Dovecot.*LZ4.*IMAP"),
        (b"CRYPTED\x03\x07\x02", "encrypted by Dovecot.*IMAP"),
        (b"2 M1e C69a55534\n\x01\x02N ", "mdbox.*IMAP"),
    ],
)
def test_a_refusal_names_the_cause_and_the_way_out(data, advice):
    for reader in (read, read_single, lambda data: read(gzip.compress(data))):
        with pytest.raises(NotMail, match=advice):
            reader(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zip_of({}), "holds no mail"),
        (tar_of({"Maildir/dovecot.index": b"x"}), "holds no mail"),
        (zip_of({"[Content_Types].xml": b"<?xml"}), "Office document"),
        (zip_of({"a.eml": A})[:-30], "zip archive is cut short"),
        (gzip.compress(A)[:-30], "gzip data is cut short"),
        (gzip.compress(gzip.compress(A)), "compressed twice"),
        (gzip.compress(zip_of({"a.eml": A})), "give the .zip itself"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_useless_archives(data, cause):
    with pytest.raises(NotMail, match=cause):
        read(data)


def test_an_archive_declared_as_one_message_is_refused():
    with pytest.raises(NotMail, match="zip file, not one message"):
        read_single(zip_of({"a.eml": A}))


def test_what_is_no_container_is_left_to_the_message_reader():
    assert contents(read(b"+1 3:1 7:2\n")) == [b"+1 3:1 7:2\n"]


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_compressed_files_can_be_joined_and_padded(compress):
    assert contents(read(compress(mbox_of(A)) + compress(mbox_of(B)) + b"\0" * 8)) == [A, B]


@pytest.mark.parametrize(
    "pack",
    [
        lambda: gzip.compress(mbox_of(*MANY), 1),
        lambda: tar_of({f"{n}.eml": message for n, message in enumerate(MANY)}),
        lambda: gzip.compress(tar_of({"all.mbox": mbox_of(*MANY)}), 1),
    ],
)
def test_a_cut_file_gives_whole_messages_and_says_what_is_missing(pack):
    data = pack()
    items = read(data[: len(data) // 2])
    messages = [item.data for item in items if not isinstance(item, Skipped)]
    assert len(messages) > 100
    assert messages == MANY[: len(messages)]
    assert "nothing after" in items[-1].reason
    assert "cut short" in items[-1].reason


def test_a_corrupt_tar_header_is_not_taken_for_the_end():
    data = bytearray(tar_of({"a.eml": A, "b.eml": B}))
    data[1024] ^= 1
    reason = "nothing after a.eml was read: the tar archive has a corrupt header"
    assert contents(read(bytes(data))) == [A, Skipped(reason, "the rest")]


def test_a_zeroed_tar_header_is_not_taken_for_the_end():
    data = bytearray(tar_of({"a.eml": A, "b.eml": B}))
    data[1024:1536] = bytes(512)
    assert "more data follows" in read(bytes(data))[-1].reason


def test_bad_members_of_a_zip_do_not_stop_the_others():
    files = {"a.eml": A, "inner.zip": zip_of({"a.eml": A}), "big.eml": A * 99, "b.eml": B}
    data = zip_of(files, zipfile.ZIP_STORED).replace(b"Subject: A", b"Subject: Z", 1)
    corrupt, nested, large, last = read(data, message_bytes=1000)
    assert "corrupt" in corrupt.reason
    assert "inside an archive" in nested.reason
    assert "larger than" in large.reason
    assert last.data == B


def test_zip_members_that_cannot_be_read_safely():
    encrypted = bytearray(zip_of({"a.eml": A}))
    encrypted[encrypted.index(b"PK\x01\x02") + 8] |= 1
    assert "encrypted" in read(bytes(encrypted))[0].reason
    assert "deflate" in read(zip_of({"a.eml": A}, zipfile.ZIP_BZIP2))[0].reason


def test_one_message_past_the_limit():
    assert contents(read(A, message_bytes=len(A))) == [A]
    with pytest.raises(TooLarge, match="larger than"):
        read(A, message_bytes=len(A) - 1)


@pytest.mark.parametrize(
    "pack",
    [
        *COMPRESSORS,
        lambda data: zip_of({"a.eml": data}),
        lambda data: tar_of({".ignored": data}, "gz"),
        lambda data: tar_of({"a.eml.gz": gzip.compress(data)}),
    ],
)
def test_bombs_are_refused(pack):
    with pytest.raises(TooLarge, match="expands to more than 500,000 bytes"):
        read(pack(A + b" " * 1_000_000), expanded_bytes=500_000)


def test_too_many_entries():
    files = {f"{n}.eml": A for n in range(4)}
    assert len(read(zip_of(files), entries=4)) == 4
    with pytest.raises(TooLarge, match="more than 3 entries"):
        read(zip_of(files), entries=3)
    *messages, last = read(tar_of(files, format=tarfile.PAX_FORMAT), entries=3)
    assert contents(messages) == [A] * 3
    assert "nothing after 2.eml was read: the archive has more than 3 entries" in last.reason


def test_headers_that_ask_for_too_much_memory():
    with pytest.raises(NotMail, match="corrupt header"):
        read(tar_of({"x" * 2_000_000: A}))
    xz = bytearray(lzma.compress(A, preset=0))
    xz[16] = 39  # the first block's dictionary: 3 GiB
    xz[20:24] = zlib.crc32(xz[12:20]).to_bytes(4, "little")
    with pytest.raises(NotMail, match="Memory usage limit"):
        read(bytes(xz))
