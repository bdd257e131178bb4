from transformer.progress import progress, say


def test_quick_work_shows_no_bar(capsys):
    assert list(progress(range(3), "Counting", disable=False)) == [0, 1, 2]
    assert capsys.readouterr().err == ""


def test_a_bar_that_a_note_drew_is_wiped(capsys):
    for _ in progress(range(1), "Counting", disable=False):
        say("A note.")
    assert capsys.readouterr().err.endswith(" \r")
