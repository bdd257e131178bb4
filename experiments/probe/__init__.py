"""The helix test on any model's hidden states, from an .npz file or from Hugging Face. See docs/probe.md."""
