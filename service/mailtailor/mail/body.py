"""A message's texts as one body: what its recipient sees, and where it leads."""

from typing import NamedTuple

from mailtailor.mail.html.page import read_page
from mailtailor.mail.links import hosts_in_text, hosts_of_addresses
from mailtailor.mail.mime import Text


class Body(NamedTuple):
    text: str
    hidden_text: str
    hosts: set[str]


def read_body(texts: list[Text], max_bytes: int) -> Body:
    """From the first `max_bytes` of the texts in UTF-8, markup included."""
    shown, hidden, hosts = [], "", set()
    for content, is_html in texts:
        size = len(content) if content.isascii() else len(content[:max_bytes].encode())
        if size >= max_bytes:
            content = content[:max_bytes].encode()[:max_bytes].decode(errors="ignore")
        max_bytes = max(max_bytes - size, 0)
        if is_html:
            page = read_page(content)
            shown.append(page.text)
            hidden += page.hidden_text
            hosts |= hosts_of_addresses(page.links, page.sources)
        else:
            shown.append(content)
    text = "\n".join(shown)
    return Body(text, hidden, hosts | hosts_in_text(text))
