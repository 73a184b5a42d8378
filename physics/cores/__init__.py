"""The cores, which run the kernels. All give the same results, and differ only in speed."""
