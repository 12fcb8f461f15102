/* Turns statements into code. Lanes that have parted run lowest address first, so that they meet again. Code
 * after the first `ret` is taken for rare paths that branch back, and is therefore moved to the front. */
#include "reader.h"

#include <stdlib.h>

static void check_flow(reader *r) {
    const body *b = &r->body;
    for (uint32_t n = 0; n < b->labels.count; n++) {
        token name = b->labels.at[n].name;
        if (b->labels.at[n].statement == NONE) reject(r, "`%.*s` is not defined", (int)name.length, name.at);
    }
    if (!b->statements.count || b->statements.at[b->statements.count - 1].falls_through)
        reject(r, "the stand-in needs %s to end with a ret or a bra", r->kernel->name);
}

static uint32_t first_rare(const body *b) {
    for (uint32_t n = 0; n < b->statements.count; n++)
        if (!b->statements.at[n].falls_through && b->statements.at[n].label == NONE) return n + 1;
    return b->statements.count;
}

/* Lanes arrive at a label without a branch only if the statement before it runs into it. */
static bool is_needed(const body *b, uint32_t n) {
    const statement *s = &b->statements.at[n];
    return !s->is_label || (b->labels.at[s->label].used && n > 0 && !s[-1].ends_block);
}

void lay_out(reader *r) {
    check_flow(r);
    kernel *k = r->kernel;
    body *b = &r->body;
    uint32_t count = b->statements.count, rare = first_rare(b), length = 0;
    uint32_t *places = place_registers(k, b, rare), *addresses = zeroed(count, sizeof *addresses);
    for (uint32_t turn = 0; turn < count; turn++) {
        uint32_t n = (turn + rare) % count;
        addresses[n] = length;
        length += is_needed(b, n);
    }
    k->code = zeroed(length, sizeof *k->code);
    k->lines = zeroed(length, sizeof *k->lines);
    k->start = addresses[0];
    for (uint32_t n = 0; n < count; n++) {
        if (!is_needed(b, n)) continue;
        const statement *s = &b->statements.at[n];
        instruction *i = &k->code[addresses[n]];
        *i = s->instruction;
        k->lines[addresses[n]] = s->line;
        for (uint32_t o = 0; o <= GUARD; o++)
            if (s->registers[o] != NONE) *(o == GUARD ? &i->guard : &i->operand[o]) = places[s->registers[o]];
        if (s->label != NONE)
            i->offset = (int32_t)(addresses[b->labels.at[s->label].statement] - addresses[n]);
    }
    k->constants = b->constants.at;
    k->constant_count = b->constants.count;
    b->constants.at = NULL;
    free(places);
    free(addresses);
}
