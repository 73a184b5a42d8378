"""Tables of numbers, made small enough to post. `static/unpack.js` reads them back."""

import base64
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Data = dict[str, Any]

_SMOOTH = frozenset({"x_m", "y_m", "heading_rad", "progress_m", "ball_x_m", "ball_y_m", "time_ms"})
"""These change at a steady rate, so the change in their change is smaller still."""


def packed(columns: Mapping[str, ArrayLike], steps: Mapping[str, float]) -> Data:
    """Pack columns: round each to its step, take differences, split the bytes and deflate."""
    layout, planes = [], []
    for name, column in columns.items():
        step, differences = steps.get(name, 1), 2 if name in _SMOOTH else 1
        values = np.rint(np.ravel(column).astype(np.float64) / step).astype(np.int64)
        for _ in range(differences):
            values = np.diff(values, prepend=0)
        wrapped = values.astype(np.int32)
        zigzag = ((wrapped << 1) ^ (wrapped >> 31)).astype("<u4")
        width = (int(zigzag.max(initial=0)).bit_length() + 7) // 8
        planes.append(zigzag.view(np.uint8).reshape(-1, 4)[:, :width].T.tobytes())
        shape = {"count": len(values), "width": width, "differences": differences}
        layout.append({"name": name, "step": step, **shape})
    return {
        "layout": layout,
        "bytes": base64.b64encode(zlib.compress(b"".join(planes), 4)).decode(),
    }
