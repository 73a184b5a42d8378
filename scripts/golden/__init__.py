"""The golden races: small recordings that pin the physics. Run as `python -m scripts.golden`."""
