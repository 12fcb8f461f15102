/* Primary contexts, and each thread's stack of current ones. */
#include "driver.h"

enum { MAX_DEPTH = 64 };

static context primary[MAX_CARDS];
static _Thread_local context *stack[MAX_DEPTH];
static _Thread_local uint32_t depth;

static bool is_context(const context *cx) {
    for (int card = 0; card < MAX_CARDS; card++)
        if (cx == &primary[card]) return true;
    return false;
}

CUresult current_context(context **out) {
    if (!depth) return REFUSE(INVALID_CONTEXT, "this thread has no current context");
    *out = stack[depth - 1];
    if (!(*out)->retained) return REFUSE(CONTEXT_IS_DESTROYED, "the current context has been released");
    return (*out)->death;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *out, CUdevice device) {
    ENTER();
    REQUIRE(out);
    TRY(check_device(device));
    *out = &primary[device];
    (*out)->device = device;
    (*out)->retained++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    ENTER();
    TRY(check_device(device));
    context *cx = &primary[device];
    if (!cx->retained) return REFUSE(INVALID_CONTEXT, "a context is released more often than retained");
    if (--cx->retained) return CUDA_SUCCESS;
    forget_streams(cx);
    forget_modules(cx);
    forget_memory(cx);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active) {
    ENTER();
    REQUIRE(flags && active);
    TRY(check_device(device));
    *flags = 0;
    *active = primary[device].retained > 0;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext cx) {
    ENTER();
    if (!is_context(cx)) return REFUSE(INVALID_CONTEXT, "what is pushed is no context");
    REQUIRE(depth < MAX_DEPTH);
    stack[depth++] = cx;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *out) {
    LOCK();
    TRY(check_initialised());
    if (!depth) return REFUSE(INVALID_CONTEXT, "there is no context to pop");
    depth--;
    if (out) *out = stack[depth];
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext cx) {
    ENTER();
    if (cx && !is_context(cx)) return REFUSE(INVALID_CONTEXT, "what is made current is no context");
    if (depth) depth--;
    if (cx) stack[depth++] = cx;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *out) {
    ENTER();
    REQUIRE(out);
    *out = depth ? stack[depth - 1] : NULL;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *out) {
    ENTER_CONTEXT(cx);
    REQUIRE(out);
    *out = cx->device;
    return CUDA_SUCCESS;
}
