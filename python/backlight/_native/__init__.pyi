"""The C extension, by subject."""

from .arrays import *  # noqa: F403
from .calls import *  # noqa: F403
from .cuda import *  # noqa: F403
from .driver import *  # noqa: F403
from .geometry import *  # noqa: F403
from .grid import *  # noqa: F403
from .imaging import *  # noqa: F403
from .kernels import *  # noqa: F403
from .log import *  # noqa: F403
from .objects import *  # noqa: F403
from .smoothing import *  # noqa: F403
from .spatial import *  # noqa: F403
