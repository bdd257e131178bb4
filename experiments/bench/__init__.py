"""Speed and memory beside the tutorial's way, as ratios within one run."""
