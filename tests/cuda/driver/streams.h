/* Work waits in its stream until something synchronises with it, and then only what that implies is run. */
#pragma once

#include "driver.h"

/* The start of each kind of work, which is one block from `zeroed`. */
typedef struct work {
    CUresult (*run)(struct work *); /* CUDA_ERROR_NOT_READY if there is more of it; other errors are fatal */
    void (*release)(struct work *); /* may be NULL */
    size_t staged;                  /* bytes that it holds */
    struct work *next;
} work;

/* The stream that a handle means in that context. */
CUresult find_stream(CUstream *out, context *cx, CUstream handle);

/* Takes the work. */
CUresult enqueue(CUstream stream, work *item);

/* Runs all that is in the stream. Other threads get the lock meanwhile. */
CUresult drain(CUstream stream);
