"""The pinned packages: fetched with their registries' clients, read but never run."""

import io
import subprocess
import tarfile
import tempfile
import tomllib
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

Files = dict[str, str]


@dataclass(frozen=True)
class Source:
    name: str
    registry: str
    package: str
    version: str
    licence: str
    holder: str
    kind: str
    syntax: str
    files: str
    catalogues: str = r"locale/(?P<locale>[^/]+)/LC_MESSAGES/.*\.po$"
    keys: list[list[str]] = field(default_factory=list)


def listed() -> list[Source]:
    tables = tomllib.loads(Path(__file__).with_name("sources.toml").read_text("utf-8"))
    return [Source(name, **table) for name, table in tables.items()]


def fetch(source: Source) -> Files:
    package, version = source.package, source.version
    # Wheels only: pip runs a source archive's build script even just to download it.
    pip = "pip download --no-deps --only-binary :all: --ignore-requires-python"
    command = {
        "pypi": [*pip.split(), f"{package}=={version}"],
        "npm": ["npm", "pack", "--silent", "--ignore-scripts", f"{package}@{version}"],
        "debian": ["apt-get", "download", f"{package}={version}"],
    }[source.registry]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        (archive,) = Path(folder).iterdir()
        if archive.suffix == ".whl":
            with zipfile.ZipFile(archive) as wheel:
                return {name: _text(wheel.read(name)) for name in sorted(wheel.namelist())}
        if archive.suffix == ".deb":
            return _untar(subprocess.check_output(["dpkg-deb", "--fsys-tarfile", archive]))
        return _untar(archive.read_bytes())


def _untar(data: bytes) -> Files:
    files: Files = {}
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        for member in archive:
            if member.isfile() and (file := archive.extractfile(member)):
                if member.name.endswith(".tgz"):  # Ghost bundles its translations so.
                    files |= {f"{member.name}/{k}": v for k, v in _untar(file.read()).items()}
                else:
                    files[member.name] = _text(file.read())
    return dict(sorted(files.items()))


def _text(data: bytes) -> str:
    try:
        return data.decode().replace("\r\n", "\n")
    except UnicodeDecodeError:
        return ""
