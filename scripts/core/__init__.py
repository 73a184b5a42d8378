"""Builds the files in physics/cores from the kernels' Python source."""
