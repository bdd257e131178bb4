import io
import os
import re
import shutil
import subprocess
import sys
import unicodedata
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from experiments import translation
from experiments.api import Model
from experiments.cli import main
from experiments.cli import translate as command
from experiments.publish import shipping
from experiments.translation import Translator
from tests import DATA
from transformer.training.run import find_runs


@pytest.fixture(scope="module")
def translator(toy_run):
    return Translator(toy_run)


@pytest.fixture(scope="module")
def pairs(toy_corpus, translator):
    """Three sentences, and what the model makes of each by itself."""
    sources = [source for source, _ in toy_corpus.texts("test") if len(source) < 60][:90:30]
    found = [(source, next(translator.translate([source])).text) for source in sources]
    assert len({target for _, target in found} - {""}) == 3
    return found


@pytest.fixture
def helix(toy_run, translator, monkeypatch):
    """`helix translate`, with the toy run as the published one, and loaded only once."""
    monkeypatch.setattr(shipping, "PUBLISHED", toy_run.folder)
    monkeypatch.setattr(translation, "Translator", lambda run: translator)
    return lambda *arguments, input=b"": CliRunner().invoke(main, ["translate", *map(str, arguments)], input)


def test_arguments_a_file_and_standard_input_give_a_line_for_each_line(helix, pairs, toy_run, tmp_path, monkeypatch):
    monkeypatch.setattr(translation, "_CHUNK", 2)
    (a, one), (b, two), (c, three) = pairs
    content = f"{a}\n\n{b}\n{c}\n\n".encode()
    (tmp_path / "in.txt").write_bytes(content)
    for result in (
        helix(f"{a}\n", "", f"{b}\n{c}", ""),
        helix("--file", tmp_path / "in.txt", "--run", toy_run.folder),
        helix("--file", "-", input=content),
        helix(input=content),
    ):
        assert (result.exit_code, result.stdout) == (0, f"{one}\n\n{two}\n{three}\n\n")
        assert "Translated 4 of 5 lines." in result.stderr and "Warning" not in result.stderr


def test_case_normal_form_spaces_and_line_ends_make_no_difference(helix, pairs):
    source, target = pairs[0]
    accented = source.translate(str.maketrans("aeiou", "ãéíôü"))
    spaces = [chr(code) for code in range(0x3001) if chr(code).isspace() and code != 10]
    lines = [source.upper(), *(unicodedata.normalize(form, accented) for form in ("NFC", "NFD"))]
    lines += [f"{space}{source.replace(' ', space)}{space}" for space in spaces]
    assert helix(input="\r\n".join(lines).encode("utf-8-sig")).stdout == f"{target}\n" * len(lines)
    result = helix(input=source.replace(" ", "\r").encode())
    assert result.stdout == f"{target}\n"
    assert "translated as one line" in result.stderr


@pytest.mark.parametrize(
    ("text", "lines"), [("", 0), ("\ufeff", 0), ("\n", 1), (" ", 1), ("\u200b\n\u0301\n\x07\u2028\n", 3)]
)
def test_lines_without_tokens_give_empty_lines(helix, text, lines):
    result = helix(input=text.encode())
    assert (result.exit_code, result.stdout) == (0, "\n" * lines)


def test_emoji_and_the_names_of_markers_are_ordinary_text(translator):
    emoji, marker = translator.translate(["🙂", "[END] [PAD] [START]"])
    assert emoji.source.tolist() == [2, 1, 3]
    assert not {0, 2, 3} & set(marker.source[1:-1])
    assert emoji.text and marker.text


def test_unknown_input_is_named_with_its_line(helix, pairs, toy_run):
    source = pairs[0][0]
    result = helix(source, f"{source} 🙂 寿 🙂")
    [warning] = result.stderr.splitlines()
    assert "line 2 " in warning and re.findall("'(.+?)'", warning) == ["🙂", "寿"]
    with pytest.warns(UserWarning) as caught:
        Model(toy_run).hidden_states(f"{source} 寿", "司")
    assert [re.findall("'(.+?)'", str(each.message)) for each in caught] == [["寿", "司"]]


def test_moses_escapes_are_named(helix):
    assert "Moses escapes, such as &quot;" in helix("ela disse &quot; obrigado &quot; e saiu .").stderr


@pytest.mark.parametrize(("version", "same"), [("runs_v1", False), ("runs_v2", True)])
def test_a_stored_run_reads_text_as_its_corpus_was_read(version, same):
    translator = Translator(find_runs(DATA / "own_corpus" / version)[0])
    *pairs, capital = translator.given(["&quot; avó", '" avó', '" avo', "Avó"], [""] * 4)
    escaped, plain, bare = (pair.source.tolist() for pair in pairs)
    assert (escaped == plain) == (plain != bare) == same
    assert translator.source.decode(capital.source) == ("avó" if same else "avo")


def test_a_long_line_is_cut_with_a_warning_that_names_it(helix, pairs):
    result = helix(pairs[0][0], ". " * 126, ". " * 127, ". " * 5000)
    first, _, *cut = result.stdout.splitlines()
    assert first == pairs[0][1]
    assert cut == [cut[0]] * 2
    assert [line for line in result.stderr.splitlines() if "is cut at" in line] == [
        "Warning: line 3 has 129 tokens, and is cut at the model's 128.",
        "Warning: line 4 has 5,002 tokens, and is cut at the model's 128.",
    ]


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        ((), "a\nnão\n".encode("cp1252"), "line 2: this is not UTF-8"),
        ((), "a\n".encode("utf-16-le"), "not UTF-8"),
        (("a", "n\udce3o"), b"", "line 2: this is not UTF-8"),
        ((), b"a\n" + b"a" * 100_001, "line 2: 100,001 characters"),
        ((), b"\n" * 1_000_001, "limit of 1,000,000 lines"),
        ((), b"a" * (2**20 + 1), "limit of 1 MiB"),
        (("--file", "absent.txt"), b"", "absent.txt can't be read"),
        (("a", "--file", "absent.txt"), b"", "not both"),
        (("a", "--run", "absent"), b"", "no finished run in absent"),
        (("a", "--attention", "notes.txt"), b"", "must end in one of .png"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_before_the_model_loads(helix, monkeypatch, arguments, content, message):
    monkeypatch.setattr(command, "MAX_BYTES", 2**20)
    monkeypatch.setattr(translation, "Translator", None)
    result = helix(*arguments, input=content)
    assert result.exit_code and not result.stdout
    assert message in result.stderr


def test_typed_lines_are_answered_one_by_one(helix, pairs, monkeypatch, capsysbinary):
    answers = []

    class Terminal(io.BytesIO):
        def isatty(self):
            return True

        def __next__(self):
            answers.append(capsysbinary.readouterr().out.decode())
            return super().__next__()

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Terminal(f"{pairs[0][0]}\n\n{pairs[1][0]}\n".encode())))
    main(["translate"], standalone_mode=False)
    assert answers == ["", f"{pairs[0][1]}\n", "\n", f"{pairs[1][1]}\n"]


def test_a_fresh_process_imports_lazily_and_writes_utf8_in_an_ascii_locale(toy_run, pairs, tmp_path):
    folder = shutil.copytree(toy_run.folder, tmp_path / "run")
    vocabulary = folder / "target_vocabulary.txt"
    vocabulary.write_bytes(vocabulary.read_bytes().replace(b"\n.\n", "\n。\n".encode()))
    program = (
        "import sys, experiments, experiments.api, experiments.cli.translate, experiments.cli.evaluate;"
        "assert not {'tensorflow', 'keras', 'matplotlib', 'scipy', 'sacrebleu'} & set(sys.modules);"
        "import transformer.combiners;"  # Keras, before `runtime.start`
        "experiments.cli.main()"
    )
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    arguments = [sys.executable, "-c", program, "translate", "--run", folder, pairs[0][0].replace("a", "á").encode()]
    result = subprocess.run(arguments, env=environment, capture_output=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout.decode() == pairs[0][1].replace(".", "。") + "\n"
    assert "。" in result.stdout.decode()


def test_the_attention_figure_shows_the_first_sentences(helix, pairs, tmp_path, monkeypatch):
    monkeypatch.setattr(command, "MAX_DRAWN", 1)
    path = tmp_path / "new" / "attention.SVG"
    result = helix("", pairs[0][0], pairs[1][0], "--attention", path)
    assert result.stdout == f"\n{pairs[0][1]}\n{pairs[1][1]}\n"
    assert "the first 1 of the 2 sentences" in result.stderr
    drawing = path.read_text()
    assert ElementTree.fromstring(drawing).tag.endswith("svg")
    assert "Line 2, decoder layer 2" in drawing and "Line 3" not in drawing and "TOY FIGURE" in drawing
    assert "has no words" in helix("", "--attention", path).stderr
    assert path.read_text() == drawing
