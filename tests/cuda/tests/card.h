/* What the stand-in's own tests share. */
#pragma once

#include "driver/api.h"
#include "support/harness.h"

#include <stdbool.h>

#define GIVES(call, result) assert_int_equal(call, CUDA_##result)
#define OK(call) GIVES(call, SUCCESS)

/* Makes a card current that no test has used, since some kill theirs. */
void start_card(void);

CUstream new_stream(unsigned flags);

/* That many words of device memory, all `value`. */
CUdeviceptr new_words(size_t count, uint32_t value);
uint32_t read_word(CUdeviceptr address);

/* A module whose kernel `k` has that body. There %d0 is its parameter, %r0 is the thread's number in the
 * grid, and %d1 is %d0 + 4 × %r0. */
CUresult load_kernel(CUmodule *out, const char *body);
CUresult launch(CUmodule module, CUdeviceptr address, unsigned blocks, unsigned threads, CUstream stream);

/* Loads, launches and waits. */
CUresult run(const char *body, CUdeviceptr address, unsigned blocks, unsigned threads);
