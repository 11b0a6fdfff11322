"""The site: a Datasette plugin, and the server behind `kb serve`."""
