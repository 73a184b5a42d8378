"""Rewords the API's errors and warnings for a browser, where nobody types commands or flags."""

import re

_PHRASES = {
    r"; choose another with --id": "; choose another",
    r"`referee void` it": "void it",
    r"`referee void` strikes": "voiding it strikes",
    r"with --accepted-by NAME and --accepted-because TEXT": "by giving a reason for that",
    r" \(--\w+\)|: give --incident or --lap|, such as --time 5|, or a round with --round": "",
    r"--session qualifying": "the session set to qualifying",
    r"with --session whether": "whether",
    r"which --session picks": "which you can choose as the session",
    r"`referee season amend` changes them": "amend it to change them",
    r"`referee season amend --upgrade`": "an upgrade of the season",
    r"with `referee season remove` first": "from the season first",
    r"each uses `referee vote`": "each casts a vote",
    r"`referee reread RACE` records the correction, and keeps the rulings": (
        "a steward can correct the result, and the rulings are kept"
    ),
    r"`referee verify` says": "its verdict says",
    r"run the file that `referee board export` writes": "drive the board's own set-up",
    r"run `referee recount [^`]*` first": "the heats must be counted again first",
    r"give --rules, --roster, .* or --upgrade": "give the rules or the roster to change",
    r"use --score or --places": "take points off the score or drop places",
    r"the name after --by": "the name",
    r"give --(track|accuracy)": r"give its \1",
    r"give --review": "record it as one",
    r"no --from-round": "no first round",
}
_CLAUSE_WITH_A_COMMAND = r"[;.,] [^;.,`]*`referee [^`]*`[^;.]*"
_FLAG = r"(?<![^\s(])--([a-z][a-z-]*)"
_QUOTED = r"(?<!\w)'[^']*'(?!\w)"


def without_commands(message: str) -> str:
    """Put known advice in the room's words, and drop any other that names a command."""
    for phrase, words in _PHRASES.items():
        message = re.sub(phrase, words, message)
    message = re.sub(_CLAUSE_WITH_A_COMMAND, "", message)
    # What stands in quotes is the user's own text.
    return re.sub(
        f"{_QUOTED}|{_FLAG}", lambda hit: hit[1].replace("-", " ") if hit[1] else hit[0], message
    )
