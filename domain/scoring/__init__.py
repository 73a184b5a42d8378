"""The scoring models, and the classification that they give."""
