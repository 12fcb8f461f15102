/* Memory crosses as addresses. */
#pragma once

#include "../native.h"

static inline void *take_address(call *c, size_t i) {
    void *address = c->failed ? NULL : PyLong_AsVoidPtr(c->args[i]);
    require(c, !PyErr_Occurred());
    return address;
}
