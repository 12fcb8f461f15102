/* A profile as tables for a terminal. */
#include "base/profile.h"

#include <inttypes.h>

enum { MOST_ROWS = 30, MOST_COMPILES = 20 };

static void print_time(bl_text *out, double seconds, const bl_profile *profile) {
    bl_text_printf(out, "%10.1f %5.1f%%", seconds * 1e3, 100 * seconds / profile->seconds);
}

static void print_row(bl_text *out, const bl_profile_row *row, const bl_profile *profile) {
    print_time(out, row->seconds, profile);
    bl_text_printf(out, " %8" PRIu64, row->runs);
    if (row->elements)
        bl_text_printf(out, " %13" PRIu64 " %9.2f", row->elements,
                       1e9 * row->seconds / (double)row->elements);
    else bl_text_printf(out, " %13s %9s", "", "");
    bl_text_printf(out, "  %s: %s\n", row->kernel, row->stage);
}

static void print_sum(bl_text *out, double seconds, const char *what, const bl_profile *profile) {
    print_time(out, seconds, profile);
    bl_text_printf(out, " %8s %13s %9s  %s\n", "", "", "", what);
}

static void print_rows(bl_text *out, const bl_profile *profile) {
    double all = 0, shorter = 0;
    bl_text_printf(out, "%10s %6s %8s %13s %9s  %s\n", "ms", "share", "runs", "elements", "ns each",
                   "kernel: stage");
    for (size_t i = 0; i < profile->row_count; i++) {
        all += profile->rows[i].seconds;
        if (i < MOST_ROWS) print_row(out, &profile->rows[i], profile);
        else shorter += profile->rows[i].seconds;
    }
    if (profile->row_count > MOST_ROWS) print_sum(out, shorter, "shorter ones", profile);
    print_sum(out, BL_MAX(profile->seconds - all, 0), "outside kernels", profile);
    print_sum(out, profile->seconds, "in all", profile);
}

void bl_profile_print(bl_text *out, const bl_profile *profile) {
    print_rows(out, profile);
    if (profile->compile_count) bl_text_printf(out, "\n%10s  %s\n", "ms", "compiled: why");
    for (size_t i = 0; i < BL_MIN(profile->compile_count, MOST_COMPILES); i++) {
        const bl_profile_compile *compile = &profile->compiles[i];
        bl_text_printf(out, "%10.1f  %s: %s\n", compile->seconds * 1e3, compile->kernel, compile->reason);
    }
    if (profile->compile_count > MOST_COMPILES)
        bl_text_printf(out, "%10s  and %zu more\n", "", profile->compile_count - MOST_COMPILES);
}
