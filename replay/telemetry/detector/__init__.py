"""Detector version 1: from a recording to its road, laps and incidents.

`verify` runs it again and compares, so it must give the same answer on every machine. It keeps to
integers, and to floats with only + - * / and square roots, element by element. It uses no
trigonometry, no matrix product, no unstable sort, and no sum of floats whose order numpy chooses.
"""
