/* Lets registers share places, so that a warp's file stays in cache: liveness, and then a linear scan. Every
 * write leaves idle lanes alone and each size has its own places, so what holds for a thread holds for a
 * warp. */
#include "reader.h"

#include <stdlib.h>

typedef struct block {
    uint32_t first, end; /* statements */
    uint32_t next[2];    /* blocks, or NONE */
    uint32_t time;       /* of its first statement in the scan, or 0 */
} block;

typedef struct life {
    uint32_t start, end;           /* times: 0 if it is never used */
    uint32_t written_in;           /* the last block seen to write it in every lane, plus one */
    uint32_t bit;                  /* in the sets, plus one: only what is live into a block has one */
    uint32_t next_start, next_end; /* registers that start or end at the same time, plus one */
} life;

typedef struct scan {
    const body *body;
    LIST(block) blocks;
    LIST(uint32_t) crossing; /* the register of each bit */
    life *lives;
    uint64_t *live_in, *killed;
    size_t words;
    uint32_t time;
} scan;

static void find_blocks(scan *sc) {
    const body *b = sc->body;
    uint32_t *block_of = zeroed(b->statements.count, sizeof *block_of);
    for (uint32_t n = 0; n < b->statements.count; n++) {
        const statement *s = &b->statements.at[n];
        if (n == 0 || s->is_label || s[-1].ends_block) APPEND(sc->blocks, (block){.first = n});
        block_of[n] = sc->blocks.count - 1;
        sc->blocks.at[block_of[n]].end = n + 1;
    }
    for (uint32_t n = 0; n < sc->blocks.count; n++) {
        block *bl = &sc->blocks.at[n];
        const statement *last = &b->statements.at[bl->end - 1];
        bool branches = last->ends_block && last->label != NONE;
        bl->next[0] = branches ? block_of[b->labels.at[last->label].statement] : NONE;
        bl->next[1] = last->falls_through ? n + 1 : NONE;
    }
    free(block_of);
}

/* A rare block is timed beside the first branch to it, or all that it uses would live to the end. */
static void time_block(scan *sc, uint32_t n, uint32_t rare) {
    block *bl = &sc->blocks.at[n];
    if (bl->time) return;
    bl->time = sc->time + 1;
    sc->time += bl->end - bl->first;
    for (int k = 0; k < 2; k++)
        if (bl->next[k] != NONE && sc->blocks.at[bl->next[k]].first >= rare)
            time_block(sc, bl->next[k], rare);
}

static void extend(life *l, uint32_t time) {
    if (!l->start || time < l->start) l->start = time;
    if (time > l->end) l->end = time;
}

static void add_bit(const scan *sc, uint64_t *sets, uint32_t n, const life *l) {
    if (sets && l->bit) sets[n * sc->words + (l->bit - 1) / 64] |= 1ull << (l->bit - 1) % 64;
}

/* Runs twice: to find the registers that need bits, and then to fill the sets. */
static void note_uses(scan *sc, uint32_t n) {
    const block *bl = &sc->blocks.at[n];
    for (uint32_t at = bl->first; at < bl->end; at++) {
        const statement *s = &sc->body->statements.at[at];
        /* Backwards, since destinations come first but are written last. */
        for (int o = GUARD; o >= 0; o--) {
            if (s->registers[o] == NONE) continue;
            life *l = &sc->lives[s->registers[o]];
            extend(l, bl->time + at - bl->first);
            if (!(s->written >> o & 1) && l->written_in != n + 1) {
                if (!l->bit) l->bit = APPEND(sc->crossing, s->registers[o]) + 1;
                add_bit(sc, sc->live_in, n, l);
            } else if (s->written >> o & 1 && s->registers[GUARD] == NONE) {
                l->written_in = n + 1;
                add_bit(sc, sc->killed, n, l);
            }
        }
    }
}

static uint64_t live_out(const scan *sc, uint32_t n, size_t word) {
    const uint32_t *next = sc->blocks.at[n].next;
    return (next[0] == NONE ? 0 : sc->live_in[next[0] * sc->words + word]) |
           (next[1] == NONE ? 0 : sc->live_in[next[1] * sc->words + word]);
}

static void spread_liveness(scan *sc) {
    for (uint64_t changed = 1; changed;) {
        changed = 0;
        for (uint32_t n = sc->blocks.count; n-- > 0;)
            for (size_t word = 0; word < sc->words; word++) {
                uint64_t *in = &sc->live_in[n * sc->words + word];
                uint64_t through = live_out(sc, n, word) & ~sc->killed[n * sc->words + word];
                changed |= through & ~*in;
                *in |= through;
            }
    }
}

static void extend_all(scan *sc, size_t word, uint64_t bits, uint32_t time) {
    for (; bits; bits &= bits - 1)
        extend(&sc->lives[sc->crossing.at[64 * word + __builtin_ctzll(bits)]], time);
}

static void find_lives(scan *sc) {
    for (uint32_t n = 0; n < sc->blocks.count; n++) note_uses(sc, n);
    sc->words = (sc->crossing.count + 63) / 64;
    sc->live_in = zeroed(sc->blocks.count * sc->words, sizeof(uint64_t));
    sc->killed = zeroed(sc->blocks.count * sc->words, sizeof(uint64_t));
    for (uint32_t reg = 0; reg < sc->body->sizes.count; reg++) sc->lives[reg].written_in = 0;
    for (uint32_t n = 0; n < sc->blocks.count; n++) note_uses(sc, n);
    spread_liveness(sc);
    for (uint32_t n = 0; n < sc->blocks.count; n++) {
        const block *bl = &sc->blocks.at[n];
        for (size_t word = 0; word < sc->words; word++) {
            extend_all(sc, word, sc->live_in[n * sc->words + word], bl->time);
            extend_all(sc, word, live_out(sc, n, word), bl->time + bl->end - bl->first - 1);
        }
    }
}

/* The idle places of one size. */
typedef struct pool {
    uint32_t size;
    LIST(uint32_t) idle;
} pool;

static uint32_t take_place(kernel *k, pool *p) {
    if (p->idle.count) return p->idle.at[--p->idle.count];
    /* Predicates come 32 at a time, to keep the rest aligned. */
    for (uint32_t at = p->size; at < 4 * LANES; at += p->size) APPEND(p->idle, k->file_size + at);
    uint32_t place = k->file_size;
    k->file_size += p->size < 4 * LANES ? 4 * LANES : p->size;
    return place;
}

static uint32_t *share_places(scan *sc, kernel *k) {
    const body *b = sc->body;
    uint32_t *places = zeroed(b->sizes.count, sizeof *places);
    uint32_t(*firsts)[2] = zeroed(sc->time + 1, sizeof *firsts);
    for (uint32_t reg = 0; reg < b->sizes.count; reg++) {
        life *l = &sc->lives[reg];
        l->next_start = firsts[l->start][0], l->next_end = firsts[l->end][1];
        firsts[l->start][0] = firsts[l->end][1] = reg + 1;
    }
    pool pools[] = {{.size = 4}, {.size = 4 * LANES}, {.size = 8 * LANES}};
    for (uint32_t time = 1; time <= sc->time; time++) {
        for (uint32_t reg = firsts[time][0]; reg--; reg = sc->lives[reg].next_start)
            places[reg] = take_place(k, &pools[(b->sizes.at[reg] + 3) / 4]);
        for (uint32_t reg = firsts[time][1]; reg--; reg = sc->lives[reg].next_end)
            APPEND(pools[(b->sizes.at[reg] + 3) / 4].idle, places[reg]);
    }
    for (int p = 0; p < 3; p++) free(pools[p].idle.at);
    free(firsts);
    return places;
}

uint32_t *place_registers(kernel *k, const body *b, uint32_t rare) {
    scan sc = {.body = b, .lives = zeroed(b->sizes.count, sizeof(life))};
    find_blocks(&sc);
    for (uint32_t n = 0; n < sc.blocks.count; n++) time_block(&sc, n, rare);
    find_lives(&sc);
    uint32_t *places = share_places(&sc, k);
    free(sc.blocks.at);
    free(sc.crossing.at);
    free(sc.lives);
    free(sc.live_in);
    free(sc.killed);
    return places;
}
