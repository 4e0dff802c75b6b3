"""python -m corpus.templates OUT writes OUT/<language>/ham/<source>.mbox."""

import argparse
from pathlib import Path

from . import mailboxes, sources
from .drafts import drafts


def main() -> None:
    parser = argparse.ArgumentParser(description="Render openly licensed mail templates.")
    parser.add_argument("out", type=Path, help="the folder to write into")
    out = parser.parse_args().out
    for source in sources.listed():
        count = mailboxes.write(out, source.name, drafts(source, sources.fetch(source)))
        print(f"{source.name}: {count}", flush=True)


if __name__ == "__main__":
    main()
