"""IMAPClient, made to bear with what real servers do."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError


class Refusal(IMAPClientError):  # type: ignore[misc]
    """The server said no, as for lack of rights or space. The connection is still good."""


@contextmanager
def may_be_refused() -> Iterator[None]:
    try:
        yield
    except IMAPClientAbortError:
        raise
    except IMAPClientError as error:
        raise Refusal(str(error)) from error


class Client(IMAPClient):  # type: ignore[misc]
    def hears_news(self, seconds: float) -> bool:
        """Wait that long, or less if the server has something to say about the open folder."""
        if not self._begin_idle():
            time.sleep(seconds)
            return False
        news = self.idle_check(timeout=seconds)
        self.idle_done()
        return bool(news)

    def _begin_idle(self) -> bool:
        # Not IMAPClient.idle, which fails if any reply comes before the "+".
        self._idle_tag = self._imap._command("IDLE")
        while self._imap._get_response() is not None:
            if self._imap.tagged_commands[self._idle_tag]:
                del self._imap.tagged_commands[self._idle_tag]
                return False
        return True
