"""Made-up mail, and the containers that it comes in."""

import io
import tarfile
import zipfile

from mailtailor.mail.containers import ContainerLimits, RawMessage, read_stream

SEPARATOR = b"From ada@example.org Mon Mar  2 09:15:00 2026\n"


def letter(subject, body="See you there.", headers=""):
    return (
        f"{headers}From: Ada <ada@example.org>\nTo: bo@example.net\nSubject: {subject}\n"
        f"Date: Mon, 2 Mar 2026 09:15:00 +0000\n\n{body}\n"
    ).encode()


def mbox_of(*messages, separator=SEPARATOR):
    """As the programs write it that quote nothing."""
    return b"".join(separator + message + b"\n" for message in messages)


def takeout_entry(labels, subject="Hello"):
    return (
        b"From 1790000000000000001@xxx Mon Mar 02 09:15:00 +0000 2026\n"
        + letter(subject, headers=f"X-GM-THRID: 1790000000000000001\nX-Gmail-Labels: {labels}\n")
        + b"\n"
    ).replace(b"\n", b"\r\n")


def emlx_of(message):
    plist = b'<?xml version="1.0"?>\n<plist version="1.0"><dict/></plist>\n'
    return b"%-10d\n%s%s" % (len(message), message, plist)


def tar_of(files, compression="", format=tarfile.GNU_FORMAT):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}", format=format) as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return buffer.getvalue()


def write_files(root, files):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root


def read(data, **limits):
    return list(read_stream(io.BytesIO(data), ContainerLimits(**limits)))


def contents(items):
    return [item.data if isinstance(item, RawMessage) else item for item in items]
