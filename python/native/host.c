/* The library's view of the interpreter: exceptions, the GIL, signals, fork and exit.
 *
 * A call keeps the GIL, as most only write an operation down. The library pauses it round anything long. */
#include "native.h"

#include <pthread.h>
#include <stdatomic.h>

/* --- Exceptions --- */

/* Python's programs expect a file to fail with an OSError, and Mitsuba's with a RuntimeError. This is both.
 */
static PyObject *file_error;

static bool make_file_error(void) {
    PyObject *bases = PyTuple_Pack(2, PyExc_OSError, PyExc_RuntimeError);
    file_error = bases ? PyErr_NewException("backlight._native.FileError", bases, NULL) : NULL;
    Py_XDECREF(bases);
    return file_error != NULL;
}

static PyObject *exception_for(bl_status status) {
    switch (status) {
    case BL_UNSUPPORTED: return PyExc_NotImplementedError;
    case BL_IO: return file_error;
    case BL_NO_MEMORY: return PyExc_MemoryError;
    case BL_OUT_OF_RANGE: return PyExc_IndexError;
    case BL_CANCELLED: return PyExc_KeyboardInterrupt;
    default: return PyExc_RuntimeError;
    }
}

bool raise_status(bl_status status) {
    /* What a callback or a signal handler raised is the cause, and says more. */
    if (!PyErr_Occurred()) PyErr_Format(exception_for(status), "%s", bl_last_error());
    return false;
}

/* --- Objects that the library has let go of --- */

static _Atomic(orphan *) orphans;

void orphan_add(orphan *allocated) {
    allocated->next = atomic_load(&orphans);
    while (!atomic_compare_exchange_weak(&orphans, &allocated->next, allocated)) {
    }
}

void orphans_release(void) {
    /* One destructor may orphan the next of a long chain: loop over those, rather than recurse. */
    static _Thread_local bool releasing;
    if (!atomic_load_explicit(&orphans, memory_order_relaxed) || releasing) return;
    releasing = true;
    for (orphan *o; (o = atomic_exchange(&orphans, NULL));) {
        while (o) {
            orphan *next = o->next;
            Py_DECREF(o->object);
            PyMem_Free(o);
            o = next;
        }
    }
    releasing = false;
}

/* --- The GIL and signals --- */

typedef struct pause_state {
    unsigned depth;
    PyThreadState *thread;
} pause_state;

static _Thread_local pause_state paused;
static atomic_uint threads_at_work;
static atomic_bool exiting;
static unsigned long main_thread;

static bool is_python_thread(void) { return PyGILState_GetThisThreadState() != NULL; }

void host_pause(void) {
    if (paused.depth++ > 0 || !is_python_thread()) return;
    atomic_fetch_add(&threads_at_work, 1);
    paused.thread = PyEval_SaveThread();
}

void host_resume(void) {
    if (--paused.depth > 0 || !paused.thread) return;
    PyThreadState *thread = paused.thread;
    paused.thread = NULL;
    /* First, since a daemon thread does not come back from taking the GIL at exit. */
    atomic_fetch_sub(&threads_at_work, 1);
    PyEval_RestoreThread(thread);
}

static bool interrupted(void) {
    if (atomic_load(&exiting)) return true;
    if (PyThread_get_thread_ident() != main_thread) return false;
    pause_state outer = paused;
    paused = (pause_state){0}; /* a handler may use arrays */
    if (outer.thread) PyEval_RestoreThread(outer.thread);
    bool raised = PyErr_Occurred() || PyErr_CheckSignals() < 0;
    if (outer.thread) PyEval_SaveThread();
    paused = outer;
    return raised;
}

/* LLVM's static destructors must not run under a daemon thread that is still compiling. */
static void stop_work(void) {
    atomic_store(&exiting, true);
    while (atomic_load(&threads_at_work) > 0) nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

/* The library takes its locks for a fork, whose caller may not have the GIL and must not lose it. */
static void before_fork(void) { paused.depth++; }
static void after_fork_in_parent(void) { paused.depth--; }

static void after_fork_in_child(void) {
    paused.depth--;
    atomic_store(&threads_at_work, paused.thread ? 1 : 0);
    main_thread = PyThread_get_thread_ident();
}

/* Frames belong to whoever has the GIL. */
static void place(const char **file, uint32_t *line) {
    *file = NULL;
    *line = 0;
    if (paused.depth == 0 && is_python_thread() && !PyErr_Occurred()) place_find(file, line);
}

/* --- Starting --- */

static bool find_main_thread(void) {
    PyObject *threading = PyImport_ImportModule("threading");
    PyObject *thread = threading ? PyObject_CallMethod(threading, "main_thread", NULL) : NULL;
    PyObject *ident = thread ? PyObject_GetAttrString(thread, "ident") : NULL;
    if (ident) main_thread = PyLong_AsUnsignedLong(ident);
    Py_XDECREF(ident);
    Py_XDECREF(thread);
    Py_XDECREF(threading);
    return !PyErr_Occurred();
}

bool host_start(PyObject *module) {
    if (!make_file_error() || PyModule_AddObjectRef(module, "FileError", file_error) != 0) return false;
    if (!place_start(module) || !find_main_thread()) return false;
    if (Py_AtExit(stop_work) != 0 ||
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) != 0)
        return fail(RuntimeError, "cannot register Backlight's handlers for exit and fork");
    bl_array_set_hooks(&(bl_array_hooks){
        .place = place, .interrupted = interrupted, .pause = host_pause, .resume = host_resume});
    return true;
}
