"""Settings. Set them before the kernels that they concern are first launched."""

version = "1.17.0"  # of the interface

mode = "release"  # "debug" makes `assert` in kernels count
enable_backward = True
print_launches = False
max_unroll = 16

# These concern a GPU, a C++ compiler or messages of progress, or ask for what is always so. They change nothing.
quiet = verbose = verbose_warnings = False
log_level = 20
verify_cuda = verify_autograd_array_access = enable_vector_component_overwrites = False
lineinfo = False
line_directives = cache_kernels = True
optimization_level: int | None = None
kernel_cache_dir: str | None = None
