"""The enumerations of the array API. Their names and numbers are Dr.Jit's."""

from enum import Enum, IntFlag

__all__ = [
    "ADFlag",
    "ADMode",
    "FilterMode",
    "JitBackend",
    "JitFlag",
    "KernelType",
    "LogLevel",
    "ReduceMode",
    "ReduceOp",
    "VarState",
    "VarType",
    "WrapMode",
]


class _Enum(Enum):
    # Members are singletons, and Enum's own hash runs Python code at each table look-up.
    __hash__ = object.__hash__


class VarType(_Enum):
    """The type of an array's entries. Mixed arithmetic gives the type with the higher number."""

    Void = 0
    Bool = 1
    Int8 = 3
    UInt8 = 4
    Int16 = 5
    UInt16 = 6
    Int32 = 7
    UInt32 = 8
    Int64 = 9
    UInt64 = 10
    Pointer = 11
    Float16 = 13
    Float32 = 14
    Float64 = 15


class VarState(_Enum):
    """How far an array is from having its values in memory."""

    Invalid = 0
    Undefined = 1
    Literal = 2
    Unevaluated = 3
    Evaluated = 4
    Dirty = 5
    Symbolic = 6
    Mixed = 7


class JitBackend(_Enum):
    """The module that a type belongs to. `Invalid` stands for `scalar`."""

    Invalid = 0
    CUDA = 1
    LLVM = 2
    Metal = 3


class JitFlag(IntFlag):
    """Switches of the tracer; see `set_flag`."""

    Debug = 1 << 0
    ReuseIndices = 1 << 1
    ConstantPropagation = 1 << 2
    FastMath = 1 << 3
    ValueNumbering = 1 << 4
    SymbolicLoops = 1 << 5
    OptimizeLoops = 1 << 6
    CompressLoops = 1 << 7
    SymbolicCalls = 1 << 8
    OptimizeCalls = 1 << 9
    MergeFunctions = 1 << 10
    SymbolicConditionals = 1 << 11
    PacketOps = 1 << 12
    ForceOptiX = 1 << 13
    PrintIR = 1 << 14
    KernelHistory = 1 << 15
    LaunchBlocking = 1 << 16
    ForbidSynchronization = 1 << 17
    ScatterReduceLocal = 1 << 18
    SymbolicScope = 1 << 19
    KernelFreezing = 1 << 20
    FreezingScope = 1 << 21
    EnableObjectTraversal = 1 << 22
    ShaderExecutionReordering = 1 << 23
    SpillToSharedMemory = 1 << 24

    Default = (
        ReuseIndices
        | ConstantPropagation
        | FastMath
        | ValueNumbering
        | SymbolicLoops
        | OptimizeLoops
        | SymbolicCalls
        | OptimizeCalls
        | MergeFunctions
        | SymbolicConditionals
        | PacketOps
        | ScatterReduceLocal
        | KernelFreezing
        | ShaderExecutionReordering
        | SpillToSharedMemory
    )

    # The spellings of Dr.Jit 0.4
    LoopRecord = SymbolicLoops
    LoopOptimize = OptimizeLoops
    VCallRecord = SymbolicCalls
    VCallOptimize = OptimizeCalls
    VCallDeduplicate = MergeFunctions
    Recording = SymbolicScope


class ReduceOp(_Enum):
    """How a reduction or a scatter combines two values."""

    Identity = 0
    Add = 1
    Mul = 2
    Min = 3
    Max = 4
    And = 5
    Or = 6


class ReduceMode(_Enum):
    """A hint at how lanes that scatter to one place should be combined. It never changes the result."""

    Auto = 0
    Direct = 1
    Local = 2
    NoConflicts = 3
    Expand = 4
    Permute = 5


class ADMode(_Enum):
    """The direction in which derivatives flow."""

    Primal = 0
    Forward = 1
    Backward = 2


class ADFlag(IntFlag):
    """What a traversal of the tape discards behind it."""

    ClearNone = 0
    ClearEdges = 1
    ClearInput = 2
    ClearInterior = 4
    ClearVertices = ClearInput | ClearInterior
    AllowNoGrad = 8
    Default = ClearEdges | ClearVertices


class FilterMode(_Enum):
    """How a texture blends its texels."""

    Nearest = 0
    Linear = 1


class WrapMode(_Enum):
    """How a texture goes on beyond its edges."""

    Repeat = 0
    Clamp = 1
    Mirror = 2


class LogLevel(_Enum):
    """How much is logged."""

    Disable = 0
    Error = 1
    Warn = 2
    Info = 3
    InfoSym = 4
    Debug = 5
    Trace = 6


class KernelType(_Enum):
    """The kind of an entry of `kernel_history`."""

    JIT = 0
    BlockReduce = 1
    BlockPrefixReduce = 2
    Dot = 3
    BatchedGemm = 4
    Compress = 5
    MkPerm = 6
    Memcpy = 7
    Memset = 8
    Poke = 9
    Aggregate = 10
    LLVMHostFunc = 11
