#pragma once

#include "ir/interpret.h"
#include "support/harness.h"

/* Imports <name>.bc of the build folder, and verifies what that adds. */
bl_status import_kernel(bl_module *module, const char *name);

/* Fails the test unless the module defines it. */
bl_func *defined(const bl_module *module, const char *name);

uint64_t bits_of(float x);

/* Buffer k has the handle k + 1. Gives the status of the launch. */
bl_status run(uint64_t *results, const bl_func *func, const uint64_t *args, const bl_span *buffers,
              uint32_t count);
