/* Carries the library's messages to Python. They arise on any thread and under the library's locks, where
 * taking the GIL could deadlock, so they wait in a queue until the interpreter comes for them. */
#include "../native.h"

#include <pthread.h>

typedef struct message {
    struct message *next;
    bl_log_level level;
    char text[];
} message;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static message *first, **end = &first;
static bool announced; /* the interpreter has been asked to come */
static PyObject *listener;

static message *dequeue(void) {
    pthread_mutex_lock(&lock);
    message *m = first;
    if (m) first = m->next;
    if (!first) end = &first;
    announced = false;
    pthread_mutex_unlock(&lock);
    return m;
}

static int deliver(void *unused) {
    (void)unused;
    for (message *m; (m = dequeue());) {
        PyObject *text = PyUnicode_DecodeUTF8(m->text, (Py_ssize_t)strlen(m->text), "replace");
        PyObject *result = text ? PyObject_CallFunction(listener, "iN", (int)m->level, text) : NULL;
        free(m);
        if (!result) return -1;
        Py_DECREF(result);
    }
    return 0;
}

static void enqueue(void *user, bl_log_level level, const char *text) {
    (void)user;
    size_t size = strlen(text) + 1;
    message *m = calloc(1, sizeof *m + size);
    if (!m) return;
    m->level = level;
    memcpy(m->text, text, size);
    pthread_mutex_lock(&lock);
    *end = m;
    end = &m->next;
    if (!announced && Py_IsInitialized()) announced = Py_AddPendingCall(deliver, NULL) == 0;
    pthread_mutex_unlock(&lock);
}

static PyObject *set_log(call *c) {
    if (!PyCallable_Check(take_object(c, 0)))
        return PyErr_Format(PyExc_TypeError, "set_log needs a function");
    listener = Py_NewRef(take_object(c, 0)); /* one that is replaced may be running, so it stays */
    bl_set_log(enqueue, NULL);
    return give_none(c);
}

static PyObject *flush_log(call *c) { return deliver(NULL) == 0 ? give_none(c) : NULL; }

static const function log_functions[] = {{"set_log", 1, 1, set_log}, {"flush_log", 0, 0, flush_log}, {0}};

PART(log_functions, NULL)
