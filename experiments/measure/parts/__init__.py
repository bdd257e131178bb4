"""Each module here is the part of the measurements with its name, and has a `RECIPE`. Nothing else lists them."""
