"""The texts that a mail program shows of a message, and its attachments."""

import re
from functools import lru_cache
from typing import NamedTuple

from mailtailor.mail.charsets import codec_named, codec_of_html, decode
from mailtailor.mail.header_syntax import decode_words, read_parameters, without_comments
from mailtailor.mail.headers import Fields
from mailtailor.mail.invitations import shown_properties
from mailtailor.mail.parts import Part, Walk
from mailtailor.mail.smime import signed_content
from mailtailor.mail.transfer import decode_body, encoding_of

_MESSAGES = ("message/rfc822", "message/global", "message/news")
_CALENDARS = ("text/calendar", "text/x-vcalendar", "application/ics")
_SMIME = ("application/pkcs7-mime", "application/x-pkcs7-mime")

_MEDIA_TYPE = re.compile(rb"\s*+([\w.+-]++)\s*+/\s*+([\w.+-]++)")
_REPORT = re.compile(rb"(?i:spam)|\d\.\d +[A-Z][A-Z\d]*_[A-Z\d]")  # the word, or a rule's points
_REPORT_BYTES = 1 << 14


class Text(NamedTuple):
    content: str
    is_html: bool = False


class Attachment(NamedTuple):
    media_type: str
    filename: str


class _ContentType(NamedTuple):
    media_type: str  # empty if none is declared
    codec: str | None
    parameters: dict[bytes, bytes]


class Contents(Walk):
    """Collects a message's texts and attachments, in order."""

    def __init__(self, message: Part, max_depth: int) -> None:
        super().__init__(max_depth)
        self.texts: list[Text] = []
        self.attachments: list[Attachment] = []
        self.original: Fields | None = None  # its header, if the message is a filter's wrapper
        self._visit(message, depth=0)

    def _visit(self, part: Part, depth: int, default_type: str = "text/plain") -> None:
        if depth > self._max_depth:
            raise self._too_deep()
        declared = _content_type(part.fields.get(b"content-type", b""))
        media_type = declared.media_type or default_type
        disposition = part.fields.get(b"content-disposition", b"")

        if media_type in ("text/plain", "text/html") and disposition[:10].lower() != b"attachment":
            self._add_text(part, declared.codec, is_html=media_type == "text/html")
        elif media_type.startswith("multipart/"):
            self._visit_multipart(part, declared, depth)
        else:
            name = read_parameters(disposition).get(b"filename") or declared.parameters.get(b"name")
            self.attachments.append(Attachment(media_type, decode_words(name) if name else ""))
            self._open(part, media_type, declared.codec, depth)

    def _visit_multipart(self, part: Part, declared: _ContentType, depth: int) -> None:
        boundary = declared.parameters.get(b"boundary")
        children = list(self._children(part, boundary)) if boundary else []
        if not children:  # no boundary line: the body is all there is to read
            self._add_text(part, declared.codec, is_html=False)
        elif len(children) == 2 and _is_wrapper(*children):
            original = self._enclosed(children[1])
            if depth == 0:
                self.original = original.fields
            self._visit(original, depth + 1)
        else:
            is_digest = declared.media_type == "multipart/digest"
            for child in children:
                self._visit(child, depth + 1, "message/rfc822" if is_digest else "text/plain")

    def _open(self, part: Part, media_type: str, codec: str | None, depth: int) -> None:
        """Read an attachment of a kind that mail programs show in place."""
        if media_type in _MESSAGES:
            forwarded = self._enclosed(part)
            self.texts.append(Text(decode_words(forwarded.fields.get(b"subject", b""))))
            self._visit(forwarded, depth + 1)
        elif media_type in _CALENDARS:
            self.texts += map(Text._make, shown_properties(self._body(part), codec))
        elif media_type in _SMIME and (content := signed_content(self._body(part))):
            self._visit(self._message(content, 0, len(content)), depth + 1)

    def _enclosed(self, part: Part) -> Part:
        if encoding_of(part.fields):
            body = self._body(part)
            return self._message(body, 0, len(body))
        return self._message(part.raw, part.start, part.end)

    def _message(self, raw: bytes, start: int, end: int) -> Part:
        message = self._split(raw, start, end)
        return message if message.fields else Part({}, raw, start, end)  # text with no header

    def _add_text(self, part: Part, codec: str | None, is_html: bool) -> None:
        body = self._body(part)
        if is_html and not codec:
            codec = codec_of_html(body)
        self.texts.append(Text(decode(body, codec).replace("\r", ""), is_html))

    def _body(self, part: Part) -> bytes:
        body, encoding = self._take_body(part), encoding_of(part.fields)
        return decode_body(body, encoding) if encoding else body


@lru_cache(maxsize=256)
def _content_type(value: bytes) -> _ContentType:
    declared = _MEDIA_TYPE.match(without_comments(value))
    parameters = read_parameters(value)
    return _ContentType(
        b"/".join(declared.groups()).decode().lower() if declared else "",
        codec_named(parameters.get(b"charset", b"")),
        parameters,
    )


def _is_wrapper(report: Part, original: Part) -> bool:
    """Whether these are a report and the message it is about, as SpamAssassin and Amavis mark them.

    Anyone can set the mark, so the text that would be left out must also look like a report.
    """
    marked = _content_type(original.fields.get(b"content-type", b""))
    if marked.parameters.get(b"x-spam-type", b"").lower() != b"original":
        return False
    kind = _content_type(report.fields.get(b"content-type", b"")).media_type
    text = report.raw[report.start : min(report.end, report.start + _REPORT_BYTES)]
    if encoding := encoding_of(report.fields):
        text = decode_body(text, encoding)
    return kind in ("", "text/plain") and _REPORT.search(text) is not None
