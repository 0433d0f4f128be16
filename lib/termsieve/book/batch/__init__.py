"""Run the notebooks in a batch, for `termsieve reproduce`."""
