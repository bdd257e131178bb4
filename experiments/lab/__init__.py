"""Reading a model's hidden states, and changing them. `experiments.Model` is the way in."""
