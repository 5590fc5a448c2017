"""Debian source packages and their patches."""

from pathlib import Path

from tools import SOURCE, run


def unpack(package: str, downloads: Path, tree: Path) -> list[Path]:
    """Unpacks the upstream source, and returns Debian's patches in order."""
    if not any(downloads.glob(f"{package}_*.dsc")):
        run([SOURCE / "deploy/fetch-source", downloads, package])
    description = max(downloads.glob(f"{package}_*.dsc"))
    run(["dpkg-source", "--skip-patches", "--no-copy", "-x", description, tree])
    folder = tree / "debian/patches"
    lines = (folder / "series").read_text().splitlines()
    entries = (line.partition("#")[0].split() for line in lines)
    return [folder / entry[0] for entry in entries if entry]


def apply(patch: Path, tree: Path) -> None:
    run(["patch", "--strip=1", "--no-backup-if-mismatch", "--input", patch], tree)
