"""What the runtime decides for the language. The package sets these when it is imported."""

from collections.abc import Callable
from typing import Any

# Whether `assert` is compiled, for the kernels of the module with this name.
debug: Callable[[str], bool]

module_named: Callable[[str], Any]
