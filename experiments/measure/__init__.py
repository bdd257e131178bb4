"""From a run to its measurements. Each question is one module in `parts`, and `measuring.measure` asks them."""
