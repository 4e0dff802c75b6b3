"""Characters that a terminal would obey, or a database refuse."""

import re

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def without_controls(text: str) -> str:
    return text if text.isprintable() else _CONTROLS.sub("\ufffd", text)
