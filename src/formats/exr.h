/* What the EXR reader and writer share: OpenEXR's C core, on our memory and with our failures. */
#pragma once

#include "formats/image_codec.h"

#include <openexr.h>

#define IMATH_HALF_NO_LOOKUP_TABLE /* which lives in a C++ library */
#include <half.h>

/* Settings for a new context on this thread, which still lack the functions that read or write. */
exr_context_initializer_t bl_exr_settings(void *user);

/* Throws unless `result` is success. */
void bl_exr_must(exr_result_t result);
