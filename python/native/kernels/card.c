/* The card's memory by address, for the arrays of kernels. The caller owns it and keeps it alive. */
#include "../exchange.h"
#include "addresses.h"

#include <backlight/cuda.h>

/* Any of these may wait for the card. */
#define WAIT(c, call) \
    do { \
        if ((c)->failed) break; \
        host_pause(); \
        bl_status status = (call); \
        host_resume(); \
        require(c, succeeds(status)); \
    } while (0)

static PyObject *card_allocate(call *c) {
    size_t size = take_size(c, 0);
    void *memory = NULL;
    WAIT(c, bl_cuda_allocate(&memory, size));
    PyObject *address = c->failed ? NULL : PyLong_FromVoidPtr(memory);
    if (!address && memory) bl_cuda_free(memory, false);
    return address;
}

static PyObject *card_free(call *c) {
    void *memory = take_address(c, 0);
    bool shared = take_bool(c, 1);
    WAIT(c, (bl_cuda_free(memory, shared), BL_OK));
    return give_none(c);
}

static PyObject *card_check(call *c) {
    const void *memory = take_address(c, 0);
    size_t size = take_size(c, 1);
    WAIT(c, bl_cuda_check_memory(memory, size));
    return give_none(c);
}

static PyObject *move(call *c, bl_status (*how)(void *to, const void *from, size_t bytes)) {
    void *to = take_address(c, 0), *from = take_address(c, 1);
    size_t size = take_size(c, 2);
    if (size) WAIT(c, how(to, from, size));
    return give_none(c);
}

static PyObject *card_upload(call *c) { return move(c, bl_cuda_upload); }
static PyObject *card_download(call *c) { return move(c, bl_cuda_download); }
static PyObject *card_copy(call *c) { return move(c, bl_cuda_copy); }

static PyObject *card_fill(call *c) {
    void *to = take_address(c, 0);
    uint64_t bits = c->failed ? 0 : PyLong_AsUnsignedLongLong(c->args[1]);
    require(c, !PyErr_Occurred());
    size_t size = take_size(c, 2), count = take_size(c, 3);
    if (count) WAIT(c, bl_cuda_fill(to, bits, size, count));
    return give_none(c);
}

/* --- DLPack. NumPy makes and reads the capsules, and knows only the CPU, so these change their device. ---
 */

/* NULL unless it is a capsule that nobody has consumed. */
static DLTensor *tensor_in(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, VERSIONED_CAPSULE)) {
        versioned_tensor *managed = PyCapsule_GetPointer(capsule, VERSIONED_CAPSULE);
        return managed->major == DLPACK_MAJOR ? &managed->dl_tensor : NULL;
    }
    if (!PyCapsule_IsValid(capsule, PLAIN_CAPSULE)) return NULL;
    return &((DLManagedTensor *)PyCapsule_GetPointer(capsule, PLAIN_CAPSULE))->dl_tensor;
}

static DLTensor *take_tensor(call *c) {
    DLTensor *tensor = tensor_in(c->args[0]);
    require(c, tensor || fail(TypeError, "%R is no capsule of DLPack 0 or 1, or has been used", c->args[0]));
    return tensor;
}

static PyObject *capsule_device(call *c) {
    const DLTensor *tensor = take_tensor(c);
    return tensor ? Py_BuildValue("ii", tensor->device.device_type, tensor->device.device_id) : NULL;
}

/* What NumPy gives an empty tensor is an address on the host, which a consumer may look up and refuse. */
static PyObject *capsule_to_card(call *c) {
    DLTensor *tensor = take_tensor(c);
    if (!tensor) return NULL;
    tensor->device = (DLDevice){kDLCUDA, (int)bl_cuda_ordinal()};
    for (int axis = 0; axis < tensor->ndim; axis++)
        if (!tensor->shape[axis]) tensor->data = NULL;
    return give_none(c);
}

/* The producer's deleter finds the device as it was. */
static PyObject *capsule_read_as_host(call *c) {
    DLTensor *tensor = take_tensor(c);
    if (!tensor) return NULL;
    DLDevice device = tensor->device;
    tensor->device = (DLDevice){kDLCPU, 0};
    PyObject *holder = PyObject_CallFunctionObjArgs(c->args[1], c->args[0], NULL);
    if (holder || tensor_in(c->args[0])) tensor->device = device;
    return holder;
}

static const function functions[] = {
    {"card_allocate", 1, 1, card_allocate},
    {"card_free", 2, 2, card_free},
    {"card_check", 2, 2, card_check},
    {"card_upload", 3, 3, card_upload},
    {"card_download", 3, 3, card_download},
    {"card_copy", 3, 3, card_copy},
    {"card_fill", 4, 4, card_fill},
    {"capsule_device", 1, 1, capsule_device},
    {"capsule_to_card", 1, 1, capsule_to_card},
    {"capsule_read_as_host", 2, 2, capsule_read_as_host},
    {0},
};

PART(functions, NULL)
