"""The files that scripts/record_release.py leaves, in one folder for each release.

A recording is never edited or made again: it is what users of that release have.
"""

import gzip
import json
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from tests.support.postgres import program

FOLDER = Path(__file__).parent


class Recording:
    def __init__(self, version):
        self.version, self.folder = version, FOLDER / version

    def __str__(self):
        return self.version

    def read(self, name):
        data = (self.folder / name).read_bytes()
        return gzip.decompress(data) if name.endswith(".gz") else data

    def write(self, name, data):
        (file := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(gzip.compress(data, mtime=0) if name.endswith(".gz") else data)

    def read_json(self, name):
        return json.loads(self.read(name))

    def write_json(self, name, value):
        self.write(name, json.dumps(value, indent=1, ensure_ascii=False).encode() + b"\n")

    def save_database(self, url):
        if url.startswith("sqlite"):
            with closing(sqlite3.connect(_file_of(url))) as database:
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            self.write("sqlite/database.db.gz", _file_of(url).read_bytes())
        else:
            dump = subprocess.check_output([program("pg_dump"), "--no-owner", url])
            # Older versions of psql don't know these commands.
            portable = re.sub(rb"(?m)^\\(un)?restrict .*\n", b"", dump)
            self.write("postgresql/database.sql.gz", portable)

    def restore_database(self, url):
        if url.startswith("sqlite"):
            _file_of(url).write_bytes(self.read("sqlite/database.db.gz"))
        else:
            command = [program("psql"), "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", url]
            subprocess.run(command, input=self.read("postgresql/database.sql.gz"), check=True)


def kind_of(url):
    """The folder that holds a database, and what the release answered and exported from it."""
    return url.partition(":")[0]


def _file_of(url):
    return Path(url.removeprefix("sqlite:///"))


RECORDINGS = [Recording(file.parent.name) for file in sorted(FOLDER.glob("*/interface.json"))]
