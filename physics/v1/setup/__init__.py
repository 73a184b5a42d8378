"""Lays a race's set-up out in the memory that the kernels work on."""
