/* What tests may choose: the cards and driver that the stand-in plays, and a call that fails. */
#include "driver.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static settings chosen = {.megabytes = 4096, .version = 12040, .capability = 75, .cards = 1, .seed = 1};
static int64_t calls_left = -1;
static CUresult planned;

static const struct setting {
    const char *name;
    uint64_t *value, most;
} known[] = {
    {"STAND_IN_MEMORY_MB", &chosen.megabytes, 32768}, {"STAND_IN_VERSION", &chosen.version, 99999},
    {"STAND_IN_CAPABILITY", &chosen.capability, 999}, {"STAND_IN_CARDS", &chosen.cards, MAX_CARDS},
    {"STAND_IN_SEED", &chosen.seed, UINT64_MAX},      {0},
};

static _Noreturn void bad_setting(const char *name) {
    complain("%s is unknown, or its value is no number in its range", name);
    abort();
}

static void read_environment(void) {
    for (const struct setting *s = known; s->name; s++) {
        char *text = getenv(s->name), *end;
        if (!text || !*text) continue;
        *s->value = strtoull(text, &end, 10);
        if (*end || *s->value > s->most) bad_setting(s->name);
    }
}

const settings *driver_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
    return &chosen;
}

void stand_in_set(const char *name, uint64_t value) {
    LOCK();
    driver_settings();
    const struct setting *s = known;
    while (s->name && strcmp(s->name, name)) s++;
    if (!s->name || value > s->most) bad_setting(name);
    *s->value = value;
}

int64_t stand_in_fail_after(int64_t calls, CUresult result) {
    LOCK();
    int64_t left = calls_left;
    calls_left = calls;
    planned = result;
    return left;
}

CUresult planned_failure(void) {
    if (calls_left < 0) return CUDA_SUCCESS;
    return calls_left-- == 0 ? planned : CUDA_SUCCESS;
}
