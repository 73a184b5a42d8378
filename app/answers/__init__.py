"""The types of the dictionaries that the API returns and the HTTP service sends as JSON.

They are public. At run time each answer is a plain `dict`, and a later release may add keys.
"""
