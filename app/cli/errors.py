"""Exit statuses, and the one place where an error becomes a message."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from racereferee.cli.output import print_error
from racereferee.domain.errors import RefereeError


class Exit(IntEnum):
    """A command's exit status."""

    FINE = 0
    MISMATCH = 1
    BAD_INPUT = 2
    CANNOT_VERIFY = 3


@contextmanager
def errors_reported() -> Iterator[None]:
    """Turn an error in a command into a message and an exit status."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Python would complain on its last flush.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(Exit.FINE) from None
    except RefereeError as error:
        print_error(str(error))
        raise SystemExit(Exit.BAD_INPUT) from None
    except OSError as error:
        print_error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        raise SystemExit(Exit.BAD_INPUT) from None
