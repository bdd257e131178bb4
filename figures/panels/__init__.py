"""Panels that several figures share. Each draws into axes that it is given."""
