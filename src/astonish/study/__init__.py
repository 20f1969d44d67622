"""The paper's experiments, as cells that run locally or on Dask."""
