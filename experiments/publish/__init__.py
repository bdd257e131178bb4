"""Ship runs with the project, and write the docs' tables from them."""
