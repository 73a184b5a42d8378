"""The mechanisms that modes combine. A race with none of them runs none of this."""
