/* The test harness: cmocka, with tests that register themselves. A test program's one optional
 * argument is a pattern of test names, such as "*loop*". */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/status.h"

/* Long tests do less under a sanitizer. */
enum { TEST_SANITIZED = __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) };

void test_register(const char *name, CMUnitTestFunction test);

#define TEST(name) \
    static void name(void **state); \
    __attribute__((constructor)) static void register_##name(void) { test_register(#name, name); } \
    static void name(__attribute__((unused)) void **state)

/* Unlike cmocka's own failure, the static analyser knows that this one does not return. */
_Noreturn void test_fail(const char *file, int line, const char *format, ...) BL_PRINTF(3);
void test_expect_failure(bl_status got, bl_status wanted, const char *words, const char *file, int line);

#define FAIL(...) test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s", #condition))
#define CHECK_OK(call) ((call) == BL_OK ? (void)0 : FAIL("%s: %s", #call, bl_last_error()))
#define CHECK_FAILS(call, status, words) test_expect_failure(call, status, words, __FILE__, __LINE__)

/* A path in a folder that is removed when the program ends. Good for the next 15 calls. */
const char *test_path(const char *name);
/* Writes `text` to test_path(name), and returns that. */
const char *test_write(const char *name, const char *text);
/* If $BACKLIGHT_KEEP_FILES names a folder, leaves a copy with `name`'s extension there for the fuzzer. */
void test_keep(const char *name, const void *bytes, size_t size);

/* Seeded random numbers: `state` is the seed at first. */
uint64_t test_random(uint64_t *state);
double test_uniform(uint64_t *state, double low, double high);

/* Runs `attempt` with allocation 0, stride, 2 × stride ... failing in turn, until one run meets no failure.
 * Each must return BL_NO_MEMORY, or BL_OK if it can do without, and must leak nothing. */
void test_fail_each_allocation(bl_status (*attempt)(void *), void *user, size_t stride);
/* The same for work of too many allocations to repeat for each, which must keep to one thread. It runs once,
 * and wherever an allocation comes through a call that none has come through yet, a forked copy fails there.
 */
void test_fail_each_call(bl_status (*attempt)(void *), void *user);
