"""What the runtime decides for the language."""

from collections.abc import Callable

# Whether `assert` is compiled, for the kernels of the module with this name.
debug: Callable[[str], bool] = lambda module: False  # noqa: E731
