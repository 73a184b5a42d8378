"""The replay page and the published site. Python computes, and `static/` only draws."""
