"""Rewrites the folder names in integrations/dovecot/learn-ham.sieve from folder_names.toml."""

import re
from pathlib import Path

from mailtailor.mail.folders import JUNK_NAMES, TRASH_NAMES

SCRIPT = Path(__file__).parents[1] / "integrations/dovecot/learn-ham.sieve"
NAMES_A_LINE = 5


def pattern(name: str) -> str:
    """Sieve ignores the case of ASCII letters only."""
    first, rest = name[0], re.sub(r"([.()])", r"[\1]", name[1:])
    has_case = not first.isascii() and first.lower() != first.upper()
    return f"({first.upper()}|{first.lower()}){rest}" if has_case else first + rest


def main() -> None:
    names = [pattern(name) for name in dict.fromkeys([*TRASH_NAMES, *JUNK_NAMES])]
    groups = ["|".join(names[at : at + NAMES_A_LINE]) for at in range(0, len(names), NAMES_A_LINE)]
    lines = "".join(f'  "(^|[./])({group})([./]|$)",\n' for group in groups)
    text = SCRIPT.read_text(encoding="utf-8")
    SCRIPT.write_text(re.sub(r'(?:  "\(\^.*",\n)+', lambda _: lines, text), encoding="utf-8")


if __name__ == "__main__":
    main()
