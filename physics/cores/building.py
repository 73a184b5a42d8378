"""The program that builds the native core, stores it in the cache, and prints it.

It is a process of its own, because LLVM takes much memory, and ends the process when it fails.
"""

import os
import sys

from racereferee.physics.cores import machine_code


def main() -> None:
    if "--background" in sys.argv and sys.platform != "win32":
        os.nice(19)
    module, machine = machine_code.shipped_module(), machine_code.host_machine()
    machine_code.optimise(module, machine)
    code = machine.emit_object(module)
    machine_code.load(code)  # Code that cannot load here must stop this process, and no other.
    cached = machine_code.cached_for_host()
    cached.write(code)
    if cached.read():
        cached.release()
    sys.stdout.buffer.write(code)


if __name__ == "__main__":
    main()
