"""Speed and size, measured beside their targets. `__main__` lists the measurements."""
