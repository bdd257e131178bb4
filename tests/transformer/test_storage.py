import json
import tracemalloc
import zipfile

import numpy as np
import pytest

from transformer import storage
from transformer.errors import HelixError


def test_a_flipped_bit_in_a_header_is_refused_or_changes_nothing(tmp_path):
    path, array = tmp_path / "arrays.npz", np.arange(3000.0)
    storage.write_arrays(path, {"a": array})
    whole, outcomes = path.read_bytes(), {}
    for place in (*range(140), *range(-80, 0)):  # the zip's header, the array's, and the zip's directory
        for bit in range(8):
            content = bytearray(whole)
            content[place] ^= 1 << bit
            path.write_bytes(content)
            try:
                found = storage.read_arrays(path, "")
            except HelixError:
                outcomes[place, bit] = "refused"
            else:
                outcomes[place, bit] = "read"
                assert list(found) == ["a"] and np.array_equal(found["a"], array), (place, bit)
    # Bytes 10 to 13 are a time that nothing reads. The checksum covers all from the array's header on.
    assert {outcomes[place, bit] for place in range(10, 14) for bit in range(8)} == {"read"}
    assert {outcomes[place, bit] for place in range(whole.index(b"\x93NUMPY"), 140) for bit in range(8)} == {"refused"}


def array_file(header, data=b""):
    return b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header.encode() + data


@pytest.mark.parametrize(
    "content",
    [
        array_file("{'descr': '<f2', 'fortran_order': False, 'shape': (1000000, 1000000)}", bytes(64)),
        array_file("{'descr': '<f2', 'fortran_order': False, 'shape': (20000, 20000)}", bytes(64)),
        array_file("{'descr': '<f2', 'fortran_order': False, 'shape': (2,)}", bytes(64)),
        array_file("{'descr': '<U0', 'fortran_order': False, 'shape': (1000000, 1000000)}"),
        array_file("{'descr': '|O', 'fortran_order': False, 'shape': (8,)}", bytes(64)),
        array_file("{'descr': '|u1', 'fortran_order': False, 'shape': (70000000,)}", bytes(70_000_000)),
        array_file("(" * 5000),
        b"no array",
    ],
    ids=["huge", "large", "small", "no width", "pickle", "packed a thousandfold", "nested", "text"],
)
def test_an_array_that_is_not_what_it_claims_is_refused_before_it_is_allocated(content, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.npy", content)
    tracemalloc.start()
    try:
        with pytest.raises(HelixError, match=r"a\.npz is damaged"):
            storage.read_arrays(tmp_path / "a.npz", "")
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("depth", "spaces", "opens"),
    [(20, 0, True), (500, 0, False), (200_000, 0, False), (1, storage.MAX_TEXT_BYTES, False)],
)
def test_a_record_is_refused_if_it_is_too_deep_or_too_long(depth, spaces, opens, tmp_path):
    path = tmp_path / "record.json"
    path.write_text(f'{{"format": "x", "format_version": 1, "a": {"[" * depth}{"]" * depth}}}{" " * spaces}')
    if opens:
        assert storage.read_record(path, "x", 1, "") == json.loads(path.read_text())
    else:
        with pytest.raises(HelixError, match=r"record\.json is damaged"):
            storage.read_record(path, "x", 1, "")
