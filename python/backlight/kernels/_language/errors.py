"""Mistakes in a kernel. Each is also the error that Python would raise for the like."""


class WarpCodegenError(RuntimeError):
    is_placed = False  # its message quotes the line

    def __str__(self) -> str:
        return str(self.args[0])


class WarpCodegenTypeError(WarpCodegenError, TypeError):
    pass


class WarpCodegenAttributeError(WarpCodegenError, AttributeError):
    pass


class WarpCodegenKeyError(WarpCodegenError, KeyError):
    pass


class WarpCodegenIndexError(WarpCodegenError, IndexError):
    pass


class WarpCodegenValueError(WarpCodegenError, ValueError):
    pass


class UnsupportedError(WarpCodegenError, NotImplementedError):
    pass


class ArgumentError(RuntimeError, TypeError):
    """Of a launch."""


_COUNTERPARTS = {
    TypeError: WarpCodegenTypeError,
    AttributeError: WarpCodegenAttributeError,
    KeyError: WarpCodegenKeyError,
    IndexError: WarpCodegenIndexError,
    ValueError: WarpCodegenValueError,
    NotImplementedError: UnsupportedError,
}


def placed(error: Exception, where: str, line: str) -> WarpCodegenError:
    """The error, with the line at fault and then each line that led to it, outermost first."""
    kind = next((ours for its, ours in _COUNTERPARTS.items() if isinstance(error, its)), WarpCodegenError)
    result: WarpCodegenError = kind(f"{where}:\n    {line.strip()}\n{error}")
    result.is_placed = True
    return result
