"""Times as people read them."""


def clock(time_ms: int) -> str:
    """Format a time as a timing screen does: `9.050`, `1:23.456` or `1:02:03.456`."""
    seconds, ms = divmod(abs(time_ms), 1000)
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    sign = "-" * (time_ms < 0)
    if hours:
        return f"{sign}{hours}:{minutes:02}:{seconds:02}.{ms:03}"
    if minutes:
        return f"{sign}{minutes}:{seconds:02}.{ms:03}"
    return f"{sign}{seconds}.{ms:03}"
