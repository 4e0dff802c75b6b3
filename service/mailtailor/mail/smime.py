"""The message inside opaquely signed S/MIME (RFC 8551). The signature is not checked.

An ASN.1 library wants the whole structure, and takes quadratic time to join its chunks.
"""

MAX_CHUNKS = 1 << 14

_SIGNED_DATA = bytes.fromhex("06092a864886f70d010702")  # object identifiers, as BER has them
_DATA = bytes.fromhex("06092a864886f70d010701")
_OCTETS = 0x04
_WRAPPERS = (0xA0, 0x24)  # the explicit tag of the content, and octets that come in chunks


def signed_content(cms: bytes) -> bytes:
    """Empty if it is encrypted, or only a signature or certificates."""
    found = cms.find(_DATA, 0, 512)
    if _SIGNED_DATA not in cms[:32] or found < 0:
        return b""
    position, chunks = found + len(_DATA), []
    for _ in range(MAX_CHUNKS):
        if position + 2 > len(cms) or cms[position] not in (_OCTETS, *_WRAPPERS):
            break
        tag, length = cms[position : position + 2]
        position += 2
        if length >= 0x80:  # the number of bytes that hold the length
            size = length - 0x80
            length = int.from_bytes(cms[position : position + size])
            position += size
        if tag == _OCTETS:
            chunks.append(cms[position : position + length])
            position += length
        elif chunks:  # the certificates, which have the content's tag
            break
    return b"".join(chunks)
