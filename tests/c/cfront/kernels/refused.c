/* CASE chooses one thing that kernel C does not have. refusals.c finds its line by the comment. */
#include "kernel.h"

float harmless(float x) { return x + 1; }

#if CASE == 1
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
int f(int n) { return fibonacci(n); } /* 1: recursion */
#elif CASE == 2
float f(float (*g)(float)) { return g(1); } /* 2: function pointer */
#elif CASE == 3
void report(int count, ...);
void f(int n) { report(1, n); } /* 3: variable arguments */
#elif CASE == 4
int counter;
int f(void) { return counter++; } /* 4: counter is a mutable global */
#elif CASE == 5
uintptr_t f(float *p) { return (uintptr_t)p & 15; } /* 5: between a pointer and an integer */
#elif CASE == 6
float f(uintptr_t p) { return *(float *)p; } /* 6: between a pointer and an integer */
#elif CASE == 7
void fill(float *values);
void f(int n) { fill(__builtin_alloca(n)); } /* 7: variable length */
#elif CASE == 8
void f(float *a, float *b, size_t n) { memcpy(a, b, n); } /* 8: constant size */
#elif CASE == 9
void f(void *a, void *b) { memcpy(a, b, 8); } /* 9: type of the memory */
#elif CASE == 10
float f(float x) { return log1pf(x); } /* 10: log1p is not among */
#elif CASE == 11
static const float big[2000] = {1, 2};
float f(int i) { return big[i]; } /* 11: pass it in a buffer */
#elif CASE == 12
int wrong(float x) __asm__("bl.op.sqrt");
int f(float x) { return wrong(x); } /* 12: bl.op.sqrt does not work on these types */
#elif CASE == 13
float unknown(float x) __asm__("bl.op.cube");
float f(float x) { return unknown(x); } /* 13: names no operation */
#elif CASE == 14
void *buffer(uint32_t handle, uint32_t flags) __asm__("bl.buffer");
float f(uint32_t flags) { return *(float *)buffer(1, flags); } /* 14: constant flags */
#elif CASE == 15
uint64_t f(uint64_t a) { return (uint64_t)((unsigned __int128)a * a >> 64); } /* 15: 128 bits */
#elif CASE == 16
int f(int *p) { return __atomic_exchange_n(p, 1, __ATOMIC_RELAXED); } /* 16: atomic operations */
#elif CASE == 17
static const char *const names[] = {"a", "bc"};
char f(int i) { return names[i][0]; } /* 17: cannot hold a pointer */
#elif CASE == 18
void f(void) { __asm__ volatile(""); } /* 18: inline assembly */
#endif
