/* Writes kernels with seeded random control flow to the file named by its argument. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#ifndef KERNEL_COUNT
#define KERNEL_COUNT 60
#endif

enum { LABELS = 3, MAX_DEPTH = 4 };

/* This one has a block that jumps to itself in a loop with several entries, which few do. */
enum { FIRST_SEED = 201 };

typedef struct writer {
    FILE *file;
    uint64_t state;
    uint32_t labels; /* placed so far */
    bool gotos;
} writer;

static uint32_t below(writer *w, uint32_t limit) {
    w->state = w->state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)(w->state >> 33) % limit;
}

static char variable(writer *w) { return (char)('a' + below(w, 4)); }

static void condition(writer *w, int depth) {
    if (depth < 2 && below(w, 4) == 0) {
        fputs("(", w->file);
        condition(w, depth + 1);
        fputs(below(w, 2) ? ") && (" : ") || (", w->file);
        condition(w, depth + 1);
        fputs(")", w->file);
        return;
    }
    char v = variable(w);
    fprintf(w->file, below(w, 2) ? "n[%c %% 64] < %u" : "(%c >> 2 & 15) < %u", v, 2 + below(w, 10));
}

static void assignment(writer *w) {
    char to = variable(w), from = variable(w);
    switch (below(w, 5)) {
    case 0: fprintf(w->file, "%c = %c;\n", to, from); break;
    case 1: fprintf(w->file, "%c = %u;\n", to, below(w, 64)); break;
    case 2: fprintf(w->file, "%c++;\n", to); break;
    case 3: fprintf(w->file, "bits[%c %% 60] += %c + 1;\n", to, from); break;
    default: fprintf(w->file, "%c = %c * 5 + %c + 1;\n", to, to, from);
    }
}

static void block(writer *w, int depth, bool in_loop);

/* Every cycle burns fuel, so every kernel ends. */
static void loop(writer *w, int depth) {
    char v = variable(w);
    uint32_t kind = below(w, 4);
    if (kind == 0) fprintf(w->file, "for (%c = 0; %c < %u; %c++) {\n", v, v, 1 + below(w, 4), v);
    else if (kind == 1) fprintf(w->file, "while (%c %% 4) {\n", v);
    else fputs(kind == 2 ? "for (;;) {\n" : "do {\n", w->file);
    fprintf(w->file, "if (--fuel < 0) %s;\n", below(w, 3) ? "break" : "goto done");
    block(w, depth + 1, true);
    if (kind == 3) fprintf(w->file, "} while (%c %% 3);\n", v);
    else fputs("}\n", w->file);
}

static void choice(writer *w, int depth, bool in_loop) {
    fprintf(w->file, "switch (%c %% 6) {\n", variable(w));
    for (uint32_t label = below(w, 2); label < 5; label += 1 + below(w, 2)) {
        fprintf(w->file, "case %u:\n", label);
        block(w, depth + 2, in_loop);
        if (below(w, 4)) fputs("break;\n", w->file);
    }
    fputs("}\n", w->file);
}

static void leave(writer *w, bool in_loop) {
    uint32_t kind = below(w, 8);
    if (w->gotos && kind < 3) fprintf(w->file, "if (--fuel > 0) goto label%u;\n", below(w, LABELS));
    else if (in_loop && kind < 7) fputs(kind % 2 ? "break;\n" : "continue;\n", w->file);
    else fputs(below(w, 3) ? "goto done;\n" : "return;\n", w->file);
}

static void branch(writer *w, int depth, bool in_loop) {
    fputs("if (", w->file);
    condition(w, 0);
    fputs(") {\n", w->file);
    block(w, depth + 1, in_loop);
    if (below(w, 2)) leave(w, in_loop);
    if (below(w, 3) == 0) {
        fputs("} else {\n", w->file);
        block(w, depth + 1, in_loop);
    }
    fputs("}\n", w->file);
}

static void block(writer *w, int depth, bool in_loop) {
    for (uint32_t count = 1 + below(w, 3) + (depth == 0); count > 0; count--) {
        if (w->gotos && w->labels < LABELS && below(w, 8) == 0) fprintf(w->file, "label%u:;\n", w->labels++);
        uint32_t kind = depth < MAX_DEPTH ? below(w, 10) : 9;
        if (kind < 3) branch(w, depth, in_loop);
        else if (kind < 5) loop(w, depth);
        else if (kind < 6) choice(w, depth, in_loop);
        else assignment(w);
    }
}

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "w") : NULL;
    if (!file) return 1;
    fputs("#pragma clang diagnostic ignored \"-Weverything\"\n#include KERNEL_HEADER\n", file);
    for (uint32_t seed = FIRST_SEED; seed < FIRST_SEED + KERNEL_COUNT; seed++) {
        writer w = {.file = file, .state = seed, .gotos = seed % 3 == 0};
        fprintf(file, "KERNEL(random_flow_%u) {\n", seed);
        fputs("uint32_t a = n[0], b = n[1] * 7, c = n[2] * 11, d = 0;\nint32_t fuel = 40;\n", file);
        block(&w, 0, false);
        while (w.gotos && w.labels < LABELS) fprintf(file, "label%u: d++;\n", w.labels++);
        fputs("a ^= 1;\ndone:\nbits[60] = a, bits[61] = b, bits[62] = c, bits[63] = d;\n}\n", file);
    }
    return fclose(file) != 0;
}
