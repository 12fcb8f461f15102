/* Compiles functions side by side, and lays them out as one program. */
#include "backend/block.h"
#include "backend/codegen.h"
#include "backend/cuda/program.h"
#include "backend/program.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct unit {
    const bl_func *func;
    size_t number; /* in the program */
    bl_compiled compiled;
} unit;

typedef struct batch {
    const bl_isa *isa;
    unit *units;
    size_t count;
} batch;

/* So that no thread starts a long one last. */
static int longest_first(const void *a, const void *b) {
    const unit *x = a, *y = b;
    if (x->func->id_count != y->func->id_count) return x->func->id_count > y->func->id_count ? -1 : 1;
    return x->number < y->number ? -1 : 1;
}

static bl_status compile_unit(void *user, size_t item, uint32_t worker) {
    (void)worker;
    batch *b = user;
    return bl_codegen(&b->units[item].compiled, b->units[item].func, b->isa);
}

static uint32_t put_sites(bl_text *block, bl_draft_site *drafts, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (!drafts[i].file) continue;
        uint32_t earlier = i;
        while (earlier > 0 && drafts[earlier - 1].file != drafts[i].file) earlier--;
        drafts[i].site.file =
            earlier ? drafts[earlier - 1].site.file : bl_block_put_string(block, drafts[i].file);
    }
    uint32_t start = bl_block_put(block, NULL, 0, _Alignof(bl_site));
    for (uint32_t i = 0; i < count; i++) bl_block_put(block, &drafts[i].site, sizeof(bl_site), 1);
    return start;
}

static bl_func_layout put_unit(bl_text *block, const unit *u) {
    const bl_linked *image = &u->compiled.image;
    const bl_lowered *lowered = &u->compiled.lowered;
    bl_func_layout f = {.code_size = image->code_size, .run_size = lowered->run_size};
    f.image = bl_block_put(block, image->bytes, image->size, BL_IMAGE_ALIGNMENT);
    f.entry = f.image + image->entry;
    f.name = bl_block_put_string(block, u->func->name);
    f.sites = put_sites(block, lowered->sites.items, lowered->sites.count);
    return f;
}

static bl_status lay_out(bl_text *block, const batch *b, bl_span notes) {
    bl_layout layout = {.notes_size = notes.size, .func_count = b->count};
    bl_block_put(block, &layout, sizeof layout, 1);
    for (size_t i = 0; i < b->count; i++)
        bl_block_put(block, &(bl_func_layout){0}, sizeof(bl_func_layout), 1);
    layout.notes = bl_block_put(block, notes.data, notes.size, BL_NOTES_ALIGNMENT);
    for (size_t i = 0; i < b->count; i++) {
        bl_func_layout f = put_unit(block, &b->units[i]);
        if (block->status == BL_OK) ((bl_layout *)block->data)->funcs[b->units[i].number] = f;
    }
    BL_TRY(bl_block_check(block));
    memcpy(block->data, &layout, sizeof layout);
    return BL_OK;
}

bl_status bl_program_compile(bl_program **out, const bl_target *target, bl_func *const *funcs, size_t count,
                             bl_span notes, bl_pool *pool) {
    *out = NULL;
    if (bl_target_is_cuda(target)) return bl_cuda_program_compile(out, funcs, count, notes, pool);
    batch b = {.count = count};
    BL_TRY(bl_isa_find(&b.isa, target->isa));
    b.units = BL_ALLOC(unit, count);
    if (!b.units) return BL_NO_MEMORY;
    for (size_t i = 0; i < count; i++) b.units[i] = (unit){.func = funcs[i], .number = i};
    qsort(b.units, count, sizeof(unit), longest_first);
    bl_text block = {0};
    bl_status status = bl_pool_run(pool, count, compile_unit, &b);
    if (status == BL_OK) status = lay_out(&block, &b, notes);
    if (status == BL_OK) status = bl_program_load(out, b.isa, block.data, block.size);
    bl_text_clear(&block);
    for (size_t i = 0; i < count; i++) bl_arena_clear(&b.units[i].compiled.arena);
    bl_free(b.units);
    return status;
}
