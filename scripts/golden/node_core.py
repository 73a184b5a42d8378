"""The portable core's module under Node, which shows that its results do not rest on wasmtime."""

import json
import subprocess
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np

from racereferee.physics.cores.calls import Array, Core, EntryPoint
from racereferee.physics.cores.names import CoreName
from racereferee.physics.cores.portable import MODULE


class NodeCore(Core):
    name = CoreName.PORTABLE

    def __init__(self, node: subprocess.Popen[str]) -> None:
        self._node = node
        self.calls = 0

    def run(self, entry: EntryPoint, *arguments: Array | int) -> int:
        given = [
            {"bytes": b64encode(one.tobytes()).decode(), "shape": one.shape}
            if isinstance(one, np.ndarray)
            else one
            for one in arguments
        ]
        call = json.dumps({"entry": entry.__name__, "given": given})
        print(call, file=self._node.stdin, flush=True)
        answer = json.loads(self._node.stdout.readline())
        arrays = (one for one in arguments if isinstance(one, np.ndarray))
        for array, text in zip(arrays, answer["arrays"], strict=True):
            array[...] = np.frombuffer(b64decode(text), array.dtype).reshape(array.shape)
        self.calls += 1
        return answer["result"]


@contextmanager
def under_node() -> Iterator[NodeCore]:
    """Run every race that starts meanwhile under Node."""
    command = ["node", Path(__file__).with_suffix(".mjs"), MODULE]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as node,
        patch("racereferee.physics.v1.simulation.new_core", return_value=(core := NodeCore(node))),
    ):
        yield core
