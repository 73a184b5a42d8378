"""The `compile` command."""

from racereferee.cli.commands import Answer, Commands
from racereferee.cli.progress import showing_progress

app = Commands()


@app.add("compile")
def compile_native() -> Answer:
    """Compile the physics for this processor now. Otherwise heavy work does so by itself."""
    from racereferee.physics.cores.native import require_cached

    with showing_progress() as progress:
        file = require_cached(progress)
    return Answer({"core": "native", "file": str(file)}, f"The native core is ready, in {file}")
