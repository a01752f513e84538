"""What kernels do with a score for each class."""

from workbench.core.arrays import Floats
from workbench.core.kernel import kernel


@kernel(inline=True)
def favourite(scores: Floats) -> int:
    """The first class with the highest score."""
    if len(scores) == 2:
        return int(scores[1] > scores[0])
    best, top = 0, scores[0]
    for c in range(1, len(scores)):
        best = c if scores[c] > top else best
        top = max(top, scores[c])
    return best
