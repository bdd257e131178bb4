"""Read sentence pairs from records that name their languages: JSON Lines, Parquet and TMX."""

import io
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from transformer.data.files import File, check_size
from transformer.data.rows import SAMPLE, SIDE_NAMES, Pair, Rows, column_advice, complete_rows, language_labels
from transformer.data.text_files import MAX_LINE, split_lines
from transformer.errors import HelixError
from transformer.progress import say

MAX_PAIRS = 10_000_000

_Records = Iterator[tuple[int, dict[str, Any]]]  # each with its number
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_ONE_A_LINE = 'Put one whole object on each line, such as {"translation": {"pt": "Sim.", "en": "Yes."}}.'
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_TMX_CODES = ("bpt", "ept", "it", "ph", "ut")  # elements that hold the original document's markup


def _json_lines(file: File) -> _Records:
    content = file.content()
    if re.match(rb"(\xef\xbb\xbf)?\s*\[", content):  # a list, which would otherwise be refused as too long a line
        raise HelixError(f"{file.where}, line 1: this is not JSON Lines, but a list. {_ONE_A_LINE}")
    for number, line in enumerate(split_lines(content, file.where), 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise HelixError(f"{file.where}, line {number}: this is not JSON Lines. {_ONE_A_LINE}")
            yield number, record


def _parquet(file: File) -> _Records:
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(file.content()))
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        check_size(file.where, sum(group.total_byte_size for group in groups))
        if table.metadata.num_rows > MAX_PAIRS:
            raise HelixError(f"{file.where} has more than the limit of {MAX_PAIRS:,} rows. Use a part of it.")
        number = size = 0
        for batch in table.iter_batches(256):
            size += batch.nbytes  # Parquet stores a repeated sentence once
            check_size(file.where, size)
            yield from enumerate(batch.to_pylist(maps_as_pydicts="strict"), number + 1)
            number += len(batch)
    except (pyarrow.ArrowException, OSError, ValueError, KeyError) as error:
        raise HelixError(f"{file.where} is not a whole Parquet file ({error}). Fetch it again.") from None


def _tmx(file: File) -> _Records:
    """The header's source language comes first in each record."""
    from lxml import etree

    source = ""
    try:
        for _, element in etree.iterparse(
            io.BytesIO(file.content()), tag=("{*}header", "{*}tu"), resolve_entities="internal"
        ):
            source = source or element.get("srclang", "").lower()
            etree.strip_elements(element, *(f"{{*}}{name}" for name in _TMX_CODES), with_tail=False)
            record: dict[str, str] = {}
            for variant in element.iterfind("{*}tuv"):
                language = variant.get(_XML_LANG) or variant.get("lang", "")  # the latter before TMX 1.3
                record.setdefault(language.lower(), "".join(variant.xpath("*[local-name() = 'seg']//text()")))
            if record:
                yield element.sourceline, dict(sorted(record.items(), key=lambda item: item[0] != source))
            element.clear()
    except etree.XMLSyntaxError as error:
        raise HelixError(f"{file.where} is not a whole TMX file ({error.msg}). Mend it, or export it again.") from None


FORMATS: dict[str, tuple[Callable[[File], _Records], str]] = {  # by the name's ending: the reader, and what it numbers
    ".jsonl": (_json_lines, "line"),
    ".ndjson": (_json_lines, "line"),
    ".json": (_json_lines, "line"),
    ".parquet": (_parquet, "row"),
    ".tmx": (_tmx, "line"),
}


def read_records(file: File, columns: Pair | None, languages: Pair | None) -> tuple[Pair, Rows]:
    """The languages, which are the columns' names unless given, and the pairs."""
    reader, unit = FORMATS[file.name.suffix.lower()]
    records = [(number, _flat(record)) for number, record in reader(file)]
    if not records:
        raise HelixError(f"{file.where} is empty. Give a file with one pair of sentences in each record.")
    fullest = max((record for _, record in records), key=len)  # a record that lacks a side mustn't set the direction
    keys = list(dict.fromkeys([*fullest, *(key for _, record in records for key in record)]))
    texts = {key: [record[key] for _, record in records[:SAMPLE] if isinstance(record.get(key), str)] for key in keys}
    advice = column_advice(texts)
    choices = [columns] if columns else [languages or (keys if len(keys) == 2 else None), *SIDE_NAMES]
    found = ((_key(source, keys), _key(target, keys)) for source, target in filter(None, choices))
    source, target = next((names for names in found if all(names) and names[0] != names[1]), ("", ""))
    if not source:
        asked = columns or languages
        problem = f"has no columns {' and '.join(asked)}" if asked else "needs its columns named"
        raise HelixError(f"{file.where} {problem}. {advice}")
    if not columns:
        say(f"{file.where}: translating {source} to {target}. --columns chooses others.")

    def sentence(number: int, record: dict[str, Any], key: str) -> str:
        text = "" if record.get(key) is None else record[key]
        if not isinstance(text, str) or len(text) > MAX_LINE or _NOT_TEXT.search(text):
            raise HelixError(
                f"{file.where}, {unit} {number}: {key} is {text!r:.40}, and must be Unicode text of at most "
                f"{MAX_LINE:,} characters. Mend it, or name other --columns."
            )
        return text

    numbered = ((n, sentence(n, record, source), sentence(n, record, target)) for n, record in records)
    rows = replace(complete_rows(numbered, file.where, unit), sides=(source, target), advice=advice)
    return languages or language_labels((source.lower(), target.lower())), rows


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """Hugging Face's translation sets keep the languages under "translation", perhaps beside an id."""
    inner = record.get("translation", record)
    return inner if isinstance(inner, dict) else {} if inner is None else record


def _key(name: str, keys: list[str]) -> str:
    """The key of that name in any case, or else the only one of that language, such as pt-BR for pt."""
    same = [key for key in keys if key.lower() == name.lower()]
    same = same or [key for key in keys if re.split("[-_]", key.lower())[0] == name.lower()]
    return same[0] if len(same) == 1 else ""
