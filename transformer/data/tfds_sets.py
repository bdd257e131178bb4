"""Read a translation set of TensorFlow Datasets (TFDS), such as the paper's TED talks."""

import logging
import os
import re
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from transformer import storage
from transformer.data import layouts
from transformer.data.download import Download, fetch_any
from transformer.data.pair_records import MAX_PAIRS
from transformer.data.rows import SPLITS, Pair, Splits, complete_rows
from transformer.data.tokenizer import require_tensorflow
from transformer.errors import HelixError

TED, TED_NAME = "ted_hrlr_translate/pt_to_en", "ted_pt_en"  # TFDS's name, and ours

_TED_ADDRESS = "http://www.phontron.com/data/qi18naacl-dataset.tar.gz"
_TED_ARCHIVE = Download(
    "qi18naacl-dataset.tar.gz",
    "216a86c3df4d4f522856fe9b920ff5be6b394d769cc88974ae8f9f5546953bbc",
    (_TED_ADDRESS, f"https://web.archive.org/web/20240301220426if_/{_TED_ADDRESS}"),
)
_PT_EN_ARCHIVE = Download(  # that archive's Portuguese and English files alone
    "ted_hrlr_pt_to_en.tar.gz",
    "e753eac6bbc55e513146ee6994ebe9de45d977187f34b510cad5f00400c228c5",
    (
        "https://raw.githubusercontent.com/Ayxanb/holbertonschool-machine_learning/"
        "320c764f794d1c38dc845bbbf60381622492d5ca/supervised_learning/transformer_apps/ted_hrlr_pt_to_en.tar.gz",
    ),
)
_WITHOUT = "give the archive, or a folder of its files, as --data"


def is_tfds_name(data: str) -> bool:
    """Whether this is NAME[/CONFIG][:VERSION], and not a path. TFDS would look a namespace up on the network."""
    return bool(re.fullmatch(r"[a-z]\w*(/[\w-]+)?(:\d+\.\d+\.\d+)?", data)) and not Path(data.split("/")[0]).exists()


def read_tfds(name: str, languages: Pair | None) -> tuple[Pair, Splits]:
    """The set's own direction unless `languages` gives one, and its pairs."""
    require_tensorflow()
    import tensorflow as tf
    import tensorflow_datasets as tfds

    logging.getLogger("absl").setLevel(logging.ERROR)  # TFDS warns of every set that it hasn't built yet
    if not sys.stderr.isatty():
        tfds.disable_progress_bar()
    usual = Path(os.environ.get("TFDS_DATA_DIR") or "~/tensorflow_datasets").expanduser()
    try:
        builder = tfds.builder(name, data_dir=usual)  # the tutorial may have left the set there
        if not builder.is_prepared():
            builder = tfds.builder(name, data_dir=storage.cache_folder() / "tfds")
    except tfds.core.DatasetNotFoundError:
        raise HelixError(f"--data {name} is not a file, a folder or a TFDS set. Check its spelling.") from None
    except (ValueError, AssertionError) as error:
        raise HelixError(f"TFDS can't open {name}. Check the name given as --data. {error}") from None
    if not isinstance(builder.info.features, tfds.features.Translation):
        raise HelixError(f"The TFDS set {name} doesn't hold sentence pairs. Give one such as {TED} as --data.")
    offered = builder.info.supervised_keys or builder.info.features.languages
    source, target = languages or offered[:2]
    if not {source, target} <= set(builder.info.features.languages):
        raise HelixError(f"{name} holds {' and '.join(offered)}, not {source} and {target}. Correct --languages.")
    if not builder.is_prepared():
        if name == TED:  # both archives hold plain files, which need no building
            request = layouts.Request((source, target), None, True)
            _, parts = layouts.read_layout(fetch_any([_PT_EN_ARCHIVE, _TED_ARCHIVE], _WITHOUT), request)
            return (source, target), layouts.joined(parts)
        _build(builder, name)
    if (count := builder.info.splits.total_num_examples) > MAX_PAIRS:
        raise HelixError(f"{name} has {count:,} pairs, and the limit is {MAX_PAIRS:,}. Give a part of it as a table.")

    def pairs(split: str) -> list[Pair]:
        batches = builder.as_dataset(split, read_config=tfds.ReadConfig(try_autocache=False)).batch(4096)
        rows = (row for batch in batches.as_numpy_iterator() for row in zip(batch[source], batch[target], strict=True))
        numbered = ((number, first.decode(), second.decode()) for number, (first, second) in enumerate(rows, 1))
        return complete_rows(numbered, f"{name}, {split}", unit="example").pairs

    try:
        with tf.device("CPU"):
            return (source, target), {split: pairs(split) for split in SPLITS if split in builder.info.splits}
    except tf.errors.OpError:
        raise HelixError(f"TFDS's copy of {name} is damaged. Delete {builder.data_dir} and try again.") from None


def _build(builder: Any, name: str) -> None:
    import tensorflow_datasets as tfds

    if builder.name == TED.split("/")[0]:  # TFDS knows only the first address, but takes a file that is there already
        _TED_ARCHIVE.fetch(_WITHOUT)
    downloads = storage.cache_folder() / "downloads"
    downloads.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=downloads) as unpacked, redirect_stdout(sys.stderr):
        config = tfds.download.DownloadConfig(extract_dir=unpacked, manual_dir=downloads, try_download_gcs=False)
        try:
            builder.download_and_prepare(download_dir=downloads, download_config=config)
        except Exception as error:  # each set runs code of its own, which fails in its own way
            addresses = ", ".join(list(builder.url_infos or ())[:3])
            raise HelixError(
                f"TFDS could not fetch or build {name}: {error}\nGet its files ({addresses or 'see its catalogue page'}"
                f") and save them in {downloads}, or give the pairs as a table or as two files."
            ) from None
