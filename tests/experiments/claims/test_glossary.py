from experiments.claims.glossary import explained


def test_terms_are_found_in_any_form_and_symbols_only_alone():
    assert list(explained("Two Helices and arches,", "with w = 0.3 and linear-add")) == [
        "arch",
        "helix",
        "Linear & Add",
        "w",
    ]
    assert list(explained("The model's search has weights, and PCs.")) == []
