"""The paper's Figures 1 to 14."""
