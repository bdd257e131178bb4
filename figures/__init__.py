"""Functions from measurements to Matplotlib figures, and the report that shows them."""
