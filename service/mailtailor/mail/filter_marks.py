"""Signs in a header that a filter, and not its owner, may have put a message into Junk."""

import re

_MARKS = (
    # SpamAssassin, Amavis, Rspamd, Fastmail and the many that copy them
    rb"x-spam(?:-flag|-status)?:\s*+(?:yes|true|spam|high)",
    rb"x-spamd-result:\s*+default: true",
    rb"x-rspamd-action:\s*+(?:add header|rewrite subject|reject|quarantine)",
    rb"subject:\s*+(?:\*{2,9}|[\[{]) ?(?:(?:possible|probable|suspected) )?spam\b",
    rb"x-(?:bogosity|dspam-result):\s*+(?:spam|yes)",
    # Microsoft: a spam confidence level of 5 or more, or the folder that it chose
    rb"x-ms-exchange-organization-scl:\s*+[5-9]",
    rb"x-forefront-antispam-report:(?:.|\n[ \t]){0,2000}?\b(?:scl:[5-9]|sfv:(?:spm|sks|skb|blk))",
    rb"x-microsoft-antispam-mailbox-delivery:(?:.|\n[ \t]){0,2000}?\bdest:j\b",
    # Yahoo and iCloud
    rb"x-yahoofilteredbulk:",
    rb"x-apple-(?:action|movetofolder):\s*+junk",
    # Gmail leaves no mark, so any of the mail that it received may be its own filing.
    rb"x-(?:gmail-labels|gm-thrid):",
    rb"authentication-results:\s*+mx\.google\.com\b",
)
_MARK = re.compile(rb"\n(?:%s)" % b"|".join(_MARKS))
_GMAIL_FOLDERS = ("[gmail]/", "[google mail]/")


def may_be_filtered(head: bytes, folder: str) -> bool:
    """`head` is as `correspondence.head_of` gives it."""
    return folder.lower().startswith(_GMAIL_FOLDERS) or _MARK.search(head) is not None
