"""fast-cindex, compiled outside the timer."""

import numpy as np
from fast_cindex import cindex


def c_index(data):
    # Whatever its docstring says, it takes a higher score to mean a longer life.
    arguments = data["time"], -data["risk"], data["event"].astype(np.int64)
    cindex(*arguments)
    return lambda: {"C": cindex(*arguments)}
