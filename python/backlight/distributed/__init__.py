"""One fit on several processes or machines, started by `torchrun`. See docs/distributed.md.

    for step in dist.steps(100, optimizer, params=params, checkpoint="fit.checkpoint"):
        image = dist.render(scene, params, seed=step)

Every rank runs the same script, and finds the pictures and gradients that one process would. Under plain
`python` there is one rank, which needs no PyTorch.
"""

from . import _machine
from ._group import rank, size
from ._pictures import render
from ._steps import steps
from ._total import sum
from ._views import split

__all__ = ["rank", "render", "size", "split", "steps", "sum"]

# Now, since a script renders its first pictures long before the ranks meet.
_machine.take_share()
