/* Interruptible work. Only the calling thread can be asked whether to stop, so another takes its place. That
 * one is kept, since starting a thread costs more than a small launch. */
#include "array/graph/kernel.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The turn guards it. */
static struct stand_in {
    pid_t owner; /* a forked child has no such thread */
    sem_t wanted, done;
    bl_status (*work)(void *user);
    void *user;
    bl_status status;
    char message[BL_MESSAGE_SIZE];
} stand_in;

static void *serve(void *unused) {
    for (;;) {
        if (sem_wait(&stand_in.wanted)) continue;
        stand_in.status = stand_in.work(stand_in.user);
        if (stand_in.status != BL_OK) snprintf(stand_in.message, BL_MESSAGE_SIZE, "%s", bl_last_error());
        sem_post(&stand_in.done);
    }
    return unused;
}

/* It blocks every signal, so that the host program's handlers run on its own threads. */
static bl_status start(void) {
    sem_init(&stand_in.wanted, 0, 0);
    sem_init(&stand_in.done, 0, 0);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, serve, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error) return bl_fail(BL_NO_MEMORY, "cannot start a thread: %s", strerror(error));
    pthread_detach(thread);
    stand_in.owner = getpid();
    return BL_OK;
}

bl_status bl_run_watched(bl_status (*work)(void *user), void *user, atomic_bool *cancel) {
    if (stand_in.owner != getpid()) BL_TRY(start());
    stand_in.work = work;
    stand_in.user = user;
    sem_post(&stand_in.wanted);
    for (struct timespec until = bl_next_poll(); sem_timedwait(&stand_in.done, &until);
         until = bl_next_poll())
        if (!*cancel && bl_is_interrupted()) *cancel = true;
    if (*cancel) return bl_fail(BL_CANCELLED, "the evaluation was interrupted");
    return stand_in.status == BL_OK ? BL_OK : bl_fail(stand_in.status, "%s", stand_in.message);
}
