"""A copy that its owner has moved away or deleted says nothing by its folder."""

import pytest

from mailtailor.mail.containers import Skipped, write_mbox
from tests.support.containers import emlx_of, letter, mbox_of, read, zip_of

THUNDERBIRD = b"From - Mon Mar 02 09:15:00 2026\n"


def with_status(status, status2="00000000", above=""):
    headers = f"{above}X-Mozilla-Status: {status}\nX-Mozilla-Status2: {status2}\n"
    return letter("Moved", headers=headers)


def folders(files):
    return [item.folder for item in read(zip_of(files))]


@pytest.mark.parametrize("ends", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    ("separator", "deleted"),
    [
        (THUNDERBIRD, with_status("0009")),
        (THUNDERBIRD, with_status("100B")),
        (THUNDERBIRD, with_status("0001", "00200000")),
        (THUNDERBIRD, with_status("0008", above="Received: by example.net\n")),
        (b"From \n", with_status("0009")),
        (b"From a@b.example Mon Mar  2 09:15:00 2026\n", with_status("0009", above="X-UIDL: 7\n")),
    ],
)
def test_thunderbird_keeps_deleted_mail_until_it_compacts(separator, deleted, ends):
    mbox = mbox_of(deleted, with_status("0007", "10010000"), separator=separator)
    gone, kept = read(zip_of({"Junk": mbox.replace(b"\n", ends)}))
    assert gone == Skipped("deleted or moved away in Thunderbird", "Junk, message 1", True)
    assert kept.folder == "Junk"


@pytest.mark.parametrize(
    "mbox",
    [
        mbox_of(with_status("0008", above="Received: by example.net\n")),
        mbox_of(with_status("0008", above="X-Mozilla-Status: 0001\n"), separator=THUNDERBIRD),
        mbox_of(letter("Quote", "X-Mozilla-Status: 0008\nX-Status: D"), separator=THUNDERBIRD),
        write_mbox([with_status("0008")]),
    ],
)
def test_a_sender_cannot_have_their_mail_passed_over(mbox):
    assert folders({"Junk": mbox}) == ["Junk"]


@pytest.mark.parametrize("colon", [":", ";", "!", "_", "-", "%3A", "\uf022", "\uf03a", ""])
def test_maildir_flags_however_the_colon_is_spelt(colon):
    names = [f"1.T2,S=12,W=14{colon}2,{flags}" for flags in ("ST", "Tab", "T.eml", "RS", "t", "")]
    files = {f".Junk/cur/{name}": letter("Pills") for name in names}
    assert folders(files) == [None] * 3 + ["Junk"] * 3


def test_the_flag_of_other_mbox_programs():
    marked = [letter("Pills", headers=f"X-Status: {flags}\n") for flags in ("AD", "AF")]
    assert folders({"Junk": mbox_of(*marked)}) == [None, "Junk"]


def test_the_flag_of_apple_mail():
    def flagged(flags):
        entry = b"<dict><key>flags</key>\n\t<integer>%d</integer></dict>" % flags
        return emlx_of(letter("Pills")).replace(b"<dict/>", entry)

    files = {f"Junk.mbox/Messages/{n}.emlx": flagged(n) for n in (8590195715, 8590195713)}
    assert folders(files) == [None, "Junk"]
