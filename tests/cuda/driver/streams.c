/* Streams and events. */
#include "streams.h"

#include <stdlib.h>
#include <time.h>

/* A real queue is finite too, and holds up the host when it is full. */
enum { MAX_PENDING = 1024, MAX_STAGED = 256 << 20 };

/* In seconds: how long a query works, and how long a wait lasts before other streams get their turn. */
static const double query_time = 0.02, patience = 2;

/* Never freed, so that a stale handle is recognised and an event may outlive its stream. */
typedef struct stream {
    context *owner;
    bool blocking, destroyed;
    work *first, *last;
    uint64_t queued, done;
    uint64_t asked;     /* the most work that a query has asked after */
    uint64_t last_used; /* by the count of all work */
    size_t staged;
    double busy; /* the time spent on its first work */
    struct stream *next;
} stream;

/* The first `count` works of a stream. */
typedef struct point {
    stream *stream;
    uint64_t count;
} point;

typedef struct event {
    context *owner;
    point at;
    struct event *next;
} event;

/* The work whose `run` is NULL. */
typedef struct waiting {
    work work;
    point until;
} waiting;

static stream *streams;
static event *events;
static uint64_t all_work;
static _Thread_local stream *per_thread[MAX_CARDS];

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static point end_of(stream *s) { return (point){s, s->queued}; }
static bool reached(point p) { return !p.stream || p.stream->done >= p.count; }

static void push(stream *s, work *item) {
    *(s->first ? &s->last->next : &s->first) = item;
    s->last = item;
    s->queued++;
    s->staged += item->staged;
    s->last_used = ++all_work;
}

static void pop(stream *s) {
    work *item = s->first;
    s->first = item->next;
    s->done++;
    s->staged -= item->staged;
    s->busy = 0;
    if (item->release) item->release(item);
    free(item);
}

static void push_wait(stream *s, point until) {
    waiting *w = zeroed(1, sizeof *w);
    w->until = until;
    push(s, &w->work);
}

/* The legacy stream and the blocking streams of its context each wait for what is already in the other. */
static void order_with_legacy(stream *s) {
    stream *legacy = s->owner->legacy;
    if (s->blocking && legacy && legacy->first) push_wait(s, end_of(legacy));
    for (stream *other = streams; s == legacy && other; other = other->next)
        if (other->owner == s->owner && other->blocking && other->first) push_wait(s, end_of(other));
}

/* Does a little towards the first work of a stream, and gives the stream whose work that was. */
static stream *step(stream *s) {
    while (!s->first->run && !reached(((waiting *)s->first)->until)) s = ((waiting *)s->first)->until.stream;
    double start = now();
    CUresult result = s->first->run && !s->owner->death ? s->first->run(s->first) : CUDA_SUCCESS;
    s->busy += now() - start;
    if (result == CUDA_ERROR_NOT_READY) return s;
    if (result != CUDA_SUCCESS) s->owner->death = result;
    pop(s);
    return s;
}

/* A kernel that does not end may be waiting for a write from another stream, which a card would get to. */
static void advance(stream *s) {
    stream *stepped = step(s);
    for (stream *other = streams; stepped->busy > patience && other; other = other->next)
        if (other->first) step(other);
    let_others_in();
}

static CUresult reach(point p) {
    while (!reached(p)) advance(p.stream);
    return p.stream ? p.stream->owner->death : CUDA_SUCCESS;
}

/* The first query after some work finds it undone, so that callers have to handle that answer. */
static CUresult query(point p) {
    if (!reached(p) && p.stream->asked < p.count) {
        p.stream->asked = p.count;
        return CUDA_ERROR_NOT_READY;
    }
    for (double end = now() + query_time; !reached(p) && now() < end;) advance(p.stream);
    return reached(p) ? reach(p) : CUDA_ERROR_NOT_READY;
}

CUresult enqueue(stream *s, work *item) {
    order_with_legacy(s);
    push(s, item);
    while (s->queued - s->done > MAX_PENDING || s->staged > MAX_STAGED) advance(s);
    return s->owner->death;
}

CUresult drain(stream *s) {
    if (s == s->owner->legacy) order_with_legacy(s);
    return reach(end_of(s));
}

static stream *new_stream(context *cx, bool blocking) {
    stream *s = zeroed(1, sizeof *s);
    *s = (stream){.owner = cx, .blocking = blocking, .next = streams};
    return streams = s;
}

static bool is_live(const stream *handle) {
    const stream *s = streams;
    while (s && s != handle) s = s->next;
    return s && !s->destroyed;
}

CUresult find_stream(stream **out, context *cx, CUstream handle) {
    if ((uintptr_t)handle <= CU_STREAM_PER_THREAD) {
        bool own = (uintptr_t)handle == CU_STREAM_PER_THREAD;
        stream **made = own ? &per_thread[cx->device] : &cx->legacy;
        if (!*made || (*made)->destroyed) *made = new_stream(cx, own);
        handle = *made;
    }
    if (!is_live(handle) || handle->owner != cx)
        return REFUSE(INVALID_HANDLE, "%p is no stream of the current context", (void *)handle);
    *out = handle;
    return CUDA_SUCCESS;
}

void forget_streams(context *cx) {
    for (stream *s = streams; s; s = s->next) {
        if (s->owner != cx) continue;
        while (s->first) pop(s);
        s->destroyed = true;
    }
    for (event *e = events; e; e = e->next)
        if (e->owner == cx) e->owner = NULL;
}

/* The newest stream first, which is the worst order for code that forgot a wait. */
CUresult cuCtxSynchronize(void) {
    ENTER_CONTEXT(cx);
    size_t count = 0;
    for (stream *s = streams; s; s = s->next) count++;
    point *ends = zeroed(count, sizeof *ends);
    count = 0;
    for (stream *s = streams; s; s = s->next) {
        if (s->owner != cx) continue;
        size_t k = count++;
        for (; k > 0 && ends[k - 1].stream->last_used < s->last_used; k--) ends[k] = ends[k - 1];
        ends[k] = end_of(s);
    }
    for (size_t k = 0; k < count; k++) reach(ends[k]);
    free(ends);
    return cx->death;
}

#define ENTER_STREAM(name, handle) \
    ENTER_CONTEXT(cx); \
    stream *name = NULL; \
    TRY(find_stream(&name, cx, handle))

CUresult cuStreamCreate(CUstream *out, unsigned flags) {
    ENTER_CONTEXT(cx);
    REQUIRE(out && flags <= CU_STREAM_NON_BLOCKING);
    *out = new_stream(cx, flags != CU_STREAM_NON_BLOCKING);
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream handle) {
    ENTER_STREAM(s, handle);
    if (s != handle) return REFUSE(INVALID_HANDLE, "a default stream cannot be destroyed");
    s->destroyed = true;
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream handle) {
    ENTER_STREAM(s, handle);
    return drain(s);
}

CUresult cuStreamQuery(CUstream handle) {
    ENTER_STREAM(s, handle);
    if (s == cx->legacy && !s->first) order_with_legacy(s);
    return query(end_of(s));
}

static CUresult check_event(const event *handle) {
    const event *e = events;
    while (e && e != handle) e = e->next;
    return e && e->owner ? CUDA_SUCCESS : REFUSE(INVALID_HANDLE, "%p is no event", (const void *)handle);
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent e, unsigned flags) {
    ENTER_STREAM(s, handle);
    REQUIRE(flags == 0);
    TRY(check_event(e));
    waiting *w = zeroed(1, sizeof *w);
    w->until = e->at;
    return enqueue(s, &w->work);
}

CUresult cuEventCreate(CUevent *out, unsigned flags) {
    ENTER_CONTEXT(cx);
    REQUIRE(out && flags < 4);
    event *e = zeroed(1, sizeof *e);
    *e = (event){.owner = cx, .next = events};
    *out = events = e;
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent e) {
    ENTER_CONTEXT(cx);
    TRY(check_event(e));
    event **link = &events;
    while (*link != e) link = &(*link)->next;
    *link = e->next;
    free(e);
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent e, CUstream handle) {
    ENTER_STREAM(s, handle);
    TRY(check_event(e));
    if (e->owner != cx) return REFUSE(INVALID_HANDLE, "an event is recorded in another context's stream");
    order_with_legacy(s);
    e->at = end_of(s);
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent e) {
    ENTER_CONTEXT(cx);
    TRY(check_event(e));
    return reach(e->at);
}

CUresult cuEventQuery(CUevent e) {
    ENTER_CONTEXT(cx);
    TRY(check_event(e));
    return query(e->at);
}
