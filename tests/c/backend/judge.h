/* Runs a function in the interpreter and as machine code for each instruction set here, and compares. */
#pragma once

#include "backend/backend.h"
#include "support/harness.h"

enum { MOST_TARGETS = 4, MOST_BUFFERS = 6, MOST_RESULTS = 8, EDGES = 32 };

/* Fills `out` with the targets that this processor runs, or with $BACKLIGHT_ISA alone, and counts them. */
size_t all_targets(bl_target out[MOST_TARGETS]);

/* Parses and verifies the text, and gives its last function. */
bl_func *parse(bl_module *module, const char *text);

/* Number i of the values where processors and compilers like to differ. */
uint64_t edge(bl_type type, uint32_t i);

/* $BACKLIGHT_TEST_SEEDS asks for a longer hunt. */
uint64_t seed_count(uint64_t usual);

/* The offset of the first element that differs, or the size. Any NaN is like any other. */
size_t first_difference(bl_span a, bl_span b, bl_type type);
bool same_fault(bl_fault a, bl_fault b);

typedef struct subject {
    const char *text;
    bl_module module;
    bl_func *func;
    size_t count;
    bl_target targets[MOST_TARGETS];
    bl_program *programs[MOST_TARGETS];
} subject;

void subject_new(subject *s, const char *text);
void subject_clear(subject *s);

typedef struct trial {
    uint64_t args[4];
    bl_span buffers[MOST_BUFFERS];  /* each run gets copies, which end at a page that may not be touched */
    bl_type float_output;           /* if a float type: the last buffer holds these, and any NaN will do */
    uint64_t results[MOST_RESULTS]; /* these two come back, as the interpreter left them */
    bl_fault fault;
} trial;

/* Fails the test unless results, buffers, tapes and faults all agree. */
void judge(const subject *s, trial *t);
