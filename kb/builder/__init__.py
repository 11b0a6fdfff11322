"""Sources in, counts out: on this machine's cores or on a Dask cluster."""
