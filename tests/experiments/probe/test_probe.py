import io
import json
import os
import subprocess
import sys
import tracemalloc
import zipfile

import numpy as np
import pytest
from click.testing import CliRunner

from experiments.analysis.decomposition import average_sentence
from experiments.analysis.helix import helix_test
from experiments.cli import main
from experiments.probe.archive import probe_archive
from experiments.probe.layers import RunningAverage, Window
from experiments.probe.padding import comes_first

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
T = np.arange(80)
LENGTHS = np.random.default_rng(0).integers(5, 81, 120)
PADDING = LENGTHS[:, None] <= T


def planted(rise=0.15, sentences=120, width=16):
    """A coil of period 20 under token noise, with a [START] that is far from it."""
    rng = np.random.default_rng(1)
    coil = np.c_[2 * np.cos(2 * np.pi * T / 20), 2 * np.sin(2 * np.pi * T / 20), rise * T]
    states = coil @ np.linalg.qr(rng.normal(size=(width, 3))).Q.T + 0.3 * rng.normal(size=(sentences, 80, width))
    states[:, 0] = 30
    return states


def changed(states, where, value):
    states[where] = value
    return states


@pytest.fixture
def probe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(arrays, *flags):
        if arrays is not None:
            np.savez("states.npz", **arrays)
        return CliRunner().invoke(main, ["probe", "states.npz", "--json", "--no-figures", *flags])

    return run


def found(result):
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def refused(result, cause):
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


@pytest.mark.parametrize(
    "convert",
    [np.asarray, np.asfortranarray, lambda x: (x * 1000).astype(np.float16), lambda x: (x * 4).round().astype(np.int8)],
)
def test_a_planted_helix_is_found_in_any_number_type(probe, convert):
    result = found(probe({"a": convert(planted())}))["a"]
    assert (result["verdict"], result["period"]) == ("helix", pytest.approx(20, rel=0.01))
    assert (result["first_position"], result["last_position"], result["sentences"]) == (1, 79, 120)


def test_padding_never_enters_the_average(probe):
    fills = {"real": planted()} | {str(fill): changed(planted(), PADDING, fill) for fill in (0, 1e9, np.nan, np.inf)}
    first, *others = found(probe(fills | {"lengths": LENGTHS.astype(float)})).values()
    assert (first["verdict"], first["period"]) == ("helix", pytest.approx(20, rel=0.01))
    assert first["sentences"] == np.sum(first["last_position"] < LENGTHS)
    assert others == [first] * 4


def at_the_start(states):
    return np.stack([np.roll(row, 80 - length, axis=0) for row, length in zip(states, LENGTHS, strict=True)])


def own_padding(states, where=PADDING):
    """As a model gives it: padded positions have noise and a positional part too, and lie apart from real ones."""
    return states + 3 * where[..., None] * np.random.default_rng(2).normal(size=states.shape[2])


@pytest.mark.parametrize("given", [{"lengths": LENGTHS}, {"mask": at_the_start(~PADDING)}], ids=["lengths", "mask"])
def test_padding_at_the_start_gives_the_same_result(probe, given):
    expected = found(probe({"a": planted(), "lengths": LENGTHS}))["a"]
    padded = {str(fill): changed(planted(), PADDING, fill) for fill in (0, np.nan)} | {"own": own_padding(planted())}
    assert list(found(probe({k: at_the_start(v) for k, v in padded.items()} | given)).values()) == [expected] * 3


@pytest.mark.parametrize(
    "lengths", [LENGTHS, np.full(120, 50), np.full(120, 79)], ids=["spread", "equal", "nearly full"]
)
def test_a_models_own_padding_is_found_at_either_end(lengths):
    states = own_padding(changed(planted(), np.s_[:, 0], planted()[:, 1]), lengths[:, None] <= T)
    assert not comes_first(states, lengths)
    assert not comes_first(planted(), lengths)
    assert comes_first(states[:, ::-1], lengths) == (lengths.min() < 78)


def test_a_mask_says_where_each_sentence_lies(probe):
    shifts = np.random.default_rng(3).integers(0, 81 - LENGTHS)
    states, mask = (
        np.stack([np.roll(row, shift, axis=0) for row, shift in zip(array, shifts, strict=True)])
        for array in (planted(), ~PADDING * 1)
    )
    expected = found(probe({"a": planted(), "lengths": LENGTHS}))
    assert found(probe({"a": states, "mask": mask, "lengths": LENGTHS})) == expected


@pytest.mark.parametrize("where", [PADDING, PADDING[:, ::-1]], ids=["end", "start"])
def test_a_growing_share_of_padding_is_no_axis(probe, where):
    states = own_padding(planted(rise=0), where)
    assert helix_test(states.mean(axis=0)).verdict == "helix"
    assert found(probe({"circle": states}))["circle"]["verdict"] == "inconclusive"
    assert (
        found(probe({"circle": own_padding(planted(rise=0)), "mask": ~PADDING}))["circle"]["verdict"] == "not a helix"
    )


def test_markers_at_either_end_change_nothing(probe):
    plain, marked = found(probe({"plain": planted(), "marked": changed(planted(), np.s_[:, [1, -1]], -40)})).values()
    assert plain["verdict"] == "helix"
    assert marked == plain


@pytest.mark.parametrize(("last", "warned"), [("13", True), ("14", False)])
def test_a_window_too_short_to_leave_out_a_marker_says_so(probe, last, warned):
    assert ("A marker there" in probe({"a": planted()}, "--last", last).stderr) == warned


def test_a_mask_that_may_be_inverted_says_so(probe):
    real = LENGTHS.clip(max=60)[:, None] > T  # padded to a fixed length, so the inverse has no empty row
    assert "inverted" in probe({"a": planted(), "mask": ~real}).stderr
    assert "inverted" not in probe({"a": planted(), "mask": real}).stderr


def test_a_drift_of_the_sample_is_no_axis(probe):
    states = planted(rise=0) + LENGTHS[:, None, None] / 10  # long sentences differ from short ones
    result = found(probe({"circle": states, "lengths": LENGTHS}))["circle"]
    assert result["verdict"] == "not a helix"
    assert result["evidence"]["rise"] < 0.05


@pytest.mark.parametrize("fill", [0, 3])
def test_padding_without_lengths_is_noticed(probe, fill):
    states = changed(planted(rise=0), PADDING, fill)
    refused(probe({"circle": states}), "looks padded")
    refused(probe({"circle": at_the_start(states)}), "looks padded")


def test_a_constant_array_and_a_single_sentence_have_no_noise_share(probe):
    results = found(probe({"zero": np.zeros((4, 13, 3)), "one": planted()[:1]}))
    assert (results["zero"]["verdict"], results["zero"]["period"]) == ("not a helix", None)
    assert results["one"]["period"] == pytest.approx(20, rel=0.03)
    assert [result["noise_share"] for result in results.values()] == [None, None]


@pytest.mark.parametrize(
    ("lengths", "stop"),
    [
        ([80] * 5, 80),
        ([20, 30, 40, 50], 40),  # half of a few
        (range(13, 113), 93),  # 20
        (range(13, 513), 463),  # a tenth
        (range(13, 2013), 1913),  # 100
        ([5] * 1000 + [60] * 3, 60),
        ([5000], 2049),
    ],
)
def test_the_lengths_choose_the_window(lengths, stop):
    assert Window().choose(np.array(lengths), "x") == range(1, stop)


def test_flags_choose_the_window(probe):
    result = found(probe({"a": planted(), "lengths": LENGTHS}, "--first", "5", "--last", "49"))["a"]
    assert (result["first_position"], result["last_position"], result["sentences"]) == (5, 49, np.sum(LENGTHS >= 50))
    assert found(probe({"a": planted()}, "--first", "0"))["a"]["first_position"] == 0
    refused(probe(None, "--last", "80"), "smaller --last")
    refused(probe(None, "--last", "11"), "--last from 12 to 2048")


def test_the_running_average_is_the_average_sentence():
    states, running = planted(sentences=11), RunningAverage(range(1, 80), 16)
    for batch in np.split(states, [3, 3, 4]):
        running.add(batch)
    whole = average_sentence(states.reshape(-1, 16), np.tile(T, 11), np.arange(11).repeat(80))
    layer = running.examine("x")
    assert layer.noise_share == pytest.approx(whole.error[3:-2].var(axis=0).sum() / whole.curve[3:-2].var(axis=0).sum())
    assert layer.components.scores.var(axis=0)[0] == pytest.approx(
        np.linalg.eigvalsh(np.cov(whole.curve[3:-2].T, ddof=0))[-1]
    )


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({}, "no hidden states"),
        ({"lengths": LENGTHS}, "no hidden states"),
        ({"a": planted()[0]}, "(80, 16), not (sentences, positions, width)"),
        ({"a": planted()[:0]}, "needs a sentence"),
        ({"a": planted()[..., :2]}, "width of 3"),
        ({"a": planted()[:, :12]}, "too few positions"),
        ({"a": np.array([[1], [2, 3]], object)}, "type object"),
        ({"a": planted() * 1j}, "type complex"),
        ({"a": planted() * 1e200}, "overflow"),
        ({"a": changed(planted(), (7, 3, 2), np.nan)}, "NaN or infinity in sentence 7, at position 3"),
        ({"a": changed(planted(), (7, 3, 2), np.inf), "lengths": LENGTHS}, "NaN or infinity in sentence 7"),
        ({"a": planted(), "lengths": LENGTHS[1:]}, "120 sentences"),
        ({"a": planted(), "lengths": ~PADDING * 1}, "attention_mask.sum"),
        ({"a": planted() > 0}, "truth values"),
        ({"a": planted(), "mask": ~PADDING[:, 1:]}, "(120, 80) sentences and positions"),
        ({"a": planted(), "mask": PADDING}, "a mask of the padding"),
        ({"a": planted(), "mask": PADDING[:, ::-1]}, "a mask of the padding"),
        ({"a": planted(), "mask": PADDING * -1e9}, "1 for a real token"),
        ({"a": planted(), "mask": changed(~PADDING, (4, 2), False)}, "gap between the real tokens of sentence 4"),
        ({"a": planted(), "mask": ~PADDING, "lengths": LENGTHS - 1}, "Save only the one"),
        ({"a": planted(), "lengths": LENGTHS.clip(0, 12)}, "too few positions"),
        *(
            ({"a": planted(), "lengths": changed(LENGTHS * 1.0, 4, wrong)}, f"is {wrong} for sentence 4")
            for wrong in (-1.0, 81.0, 20.5, np.nan)
        ),
    ],
)
def test_bad_arrays_are_refused_with_the_cause(probe, arrays, cause):
    refused(probe(arrays), cause)


def test_other_files_are_refused_with_the_cause(probe, tmp_path):
    path, array, archive = tmp_path / "states.npz", io.BytesIO(), io.BytesIO()
    refused(probe(None), "No such file")
    np.save(array, planted())
    np.savez(archive, a=planted())
    whole = archive.getvalue()
    for content in (b"", b"1,2,3\n", array.getvalue(), whole[:5000]):
        path.write_bytes(content)
        refused(probe(None), "not a whole .npz archive")
    path.write_bytes(whole[:50000] + b"damage" + whole[50006:])
    refused(probe(None), "is damaged")
    with zipfile.ZipFile(path, "w") as other:
        other.writestr("notes.txt", "some notes")
    refused(probe(None), "not a NumPy array")


@pytest.mark.parametrize("shape", [(10**5, 512, 1024), (1, 80, 10**5), (10**7, 20, 3)])
def test_the_limits_are_read_from_the_headers(probe, shape):
    with zipfile.ZipFile("states.npz", "w") as archive, archive.open("a.npy", "w") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
    refused(probe(None), "the limit is")


def test_one_array_is_in_memory_at_a_time(tmp_path):
    states = np.tile(planted().astype(np.float32), (40, 1, 1))
    np.savez(tmp_path / "states.npz", a=states, b=states, c=states)
    tracemalloc.start()
    probe_archive(tmp_path / "states.npz", Window())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * states.nbytes


def test_wide_states_take_three_copies_of_the_average_and_give_the_same_result(tmp_path):
    narrow = planted(sentences=2)
    wide = (narrow @ np.linalg.qr(np.random.default_rng(0).normal(size=(2**13, 16))).Q.T).astype(np.float32)
    np.savez(tmp_path / "states.npz", narrow=narrow, wide=wide)
    tracemalloc.start()
    layers = probe_archive(tmp_path / "states.npz", Window())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < wide.nbytes + 3.3 * 8 * wide[0].size
    assert layers["wide"].helix.period == pytest.approx(layers["narrow"].helix.period, rel=1e-4)
    assert layers["wide"].components.scores == pytest.approx(layers["narrow"].components.scores, abs=1e-4)


@pytest.mark.filterwarnings("error:Glyph")
def test_names_stay_text(probe, tmp_path):
    names = ["../x", "$x^$ 层", "</script>", "x\n\x1b[2J"]
    arrays = dict.fromkeys(names, np.zeros((2, 20, 3))) | {names[1]: planted()}
    results = found(probe(arrays, "--figures", "--out", "out"))
    assert list(results) == names
    files = [result["figure"] for result in results.values()]
    assert files == ["000-x.png", "001-x.png", "002-script.png", "003-x_2J.png"]
    written = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*")}
    assert written == {"states.npz", "out/probe.json", *(f"out/{file}" for file in files)}
    assert json.loads((tmp_path / "out/probe.json").read_text()) == results
    _, *rows = CliRunner().invoke(main, ["probe", "states.npz", "--no-figures"]).stdout.splitlines()
    assert [row.split("  ")[0] for row in rows] == [*names[:3], r"x\n\x1b[2J"]


def test_under_a_cap_on_memory_the_widest_states_are_refused_and_no_deep_learning_library_is_loaded(tmp_path):
    np.savez_compressed(tmp_path / "states.npz", a=planted(sentences=10))
    np.savez(tmp_path / "wide.npz", a=np.zeros((1, 2049, 2**15), np.int8))
    script = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30));"
        "from experiments.cli import main;"
        "main(['probe', 'states.npz', '--json', '--no-figures'], standalone_mode=False);"
        "assert not {'tensorflow', 'keras', 'torch'} & set(sys.modules);"
        "main(['probe', 'wide.npz'])"
    )
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread reserves memory
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=one_thread, capture_output=True, text=True)
    assert done.returncode == 1 and "smaller --last" in done.stderr and "Traceback" not in done.stderr
    assert json.loads(done.stdout) == json.loads((tmp_path / "build/probe/states/probe.json").read_text())
