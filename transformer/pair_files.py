"""Read sentence pairs from aligned files."""

from pathlib import Path

Pair = tuple[str, str]
SUFFIXES = {"train": "train", "validation": "dev", "test": "test"}


def read_folder(folder: Path, languages: tuple[str, str]) -> dict[str, list[Pair]]:
    def lines(name: str) -> list[str]:
        return (folder / name).read_bytes().decode("utf-8-sig").removesuffix("\n").split("\n")

    source, target = languages
    return {
        split: list(zip(lines(f"{source}.{suffix}"), lines(f"{target}.{suffix}"), strict=True))
        for split, suffix in SUFFIXES.items()
    }
