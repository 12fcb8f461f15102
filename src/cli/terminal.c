/* Talking to the user: errors, messages, the progress bar and Ctrl-C. */
#include "cli.h"

#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

static atomic_bool bar_is_up; /* the library's messages come from any thread */
static double began_at, began_from, drawn_at;
static atomic_int caught_signal;

void progress_end(void) {
    if (atomic_exchange(&bar_is_up, false)) fputs(CLEAR_LINE, stderr);
}

static void print_line(const char *prefix, const char *format, va_list arguments) {
    flockfile(stderr);
    progress_end();
    fputs(prefix, stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
}

void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("", format, arguments);
    va_end(arguments);
}

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("backlight: ", format, arguments);
    va_end(arguments);
    fflush(stdout);
    _Exit(EXIT_FAILURE); /* not exit: worker threads are alive, and must not meet LLVM's destructors */
}

void must(bl_status status) {
    if (status != BL_OK) die("%s", bl_last_error());
}

void *need(void *allocated) {
    if (!allocated) die("out of memory");
    return allocated;
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* --- Progress --- */

bool progress_is_shown(void) {
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

void progress_begin(double fraction) {
    began_at = drawn_at = seconds_now();
    began_from = fraction;
}

static int terminal_width(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

void progress_show(double fraction, const char *note) {
    static const char filled[] = "========================";
    double now = seconds_now();
    if (now - drawn_at < 0.1 || fraction <= began_from) return;
    drawn_at = now;
    if (!progress_is_shown()) return;
    int width = sizeof filled - 1;
    long left = (long)((now - began_at) * (1 - fraction) / (fraction - began_from) + 0.99);
    char line[160];
    snprintf(line, sizeof line, "[%-*.*s] %3d%%  %ld:%02ld:%02ld left  %s", width, (int)(fraction * width),
             filled, (int)(100 * fraction), left / 3600, left / 60 % 60, left % 60, note);
    /* A line that wrapped could not be cleared. */
    fprintf(stderr, CLEAR_LINE "%.*s", terminal_width() - 1, line);
    bar_is_up = true;
}

/* --- Interrupts --- */

static void end_by(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

static void on_interrupt(int number) {
    /* `timeout` and some launchers pass one signal on twice, so a repeat counts only after a pause. */
    static _Atomic double first_at;
    if (!caught_signal) first_at = seconds_now(), caught_signal = number;
    else if (seconds_now() - first_at > 0.25) end_by(number);
}

void catch_interrupts(void) {
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool interrupted(void) { return caught_signal != 0; }

void exit_if_interrupted(void) {
    if (caught_signal) end_by(caught_signal);
}
