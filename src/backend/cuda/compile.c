/* Writes the PTX of some functions side by side, and lays them out as one program. */
#include "backend/block.h"
#include "backend/cuda/program.h"
#include "backend/cuda/ptx/ptx.h"
#include "backend/cuda/work.h"
#include "base/memory.h"
#include "passes/dump.h"

#include <string.h>

const bl_target bl_cuda_target = {"cuda", 1, true};

/* The first version that knows sm_75. A driver compiles it for any later card too. */
static const char preamble[] = ".version 6.3\n.target sm_75\n.address_size 64\n";

bool bl_target_is_cuda(const bl_target *target) {
    return target->isa && strcmp(target->isa, bl_cuda_target.isa) == 0;
}

typedef struct unit {
    const bl_func *func;
    size_t number;
    bl_ptx ptx;
} unit;

static void append_entry(bl_text *text, const bl_ptx *ptx) {
    for (const bl_text *part = ptx->parts; part < ptx->parts + BL_PTX_PART_COUNT; part++)
        bl_text_append(text, part->data, part->size);
}

static void lower(void *argument) {
    unit *u = argument;
    bl_lower_to_ptx(&u->ptx, u->func, u->number);
    if (!bl_dump_wanted("ptx")) return;
    bl_text text = {0};
    bl_text_printf(&text, "%s", preamble);
    append_entry(&text, &u->ptx);
    if (text.status == BL_OK) bl_dump(u->func->name, "ptx", text.data, text.size);
    bl_text_clear(&text);
}

static bl_status lower_unit(void *units, size_t item, uint32_t worker) {
    (void)worker;
    return bl_protect(lower, (unit *)units + item);
}

static uint32_t put_sites(bl_text *block, const bl_ptx *ptx) {
    const bl_ptx_site *drafts = ptx->sites.items;
    uint32_t start = bl_block_put(block, NULL, 0, _Alignof(bl_cuda_site));
    for (uint32_t i = 0; i < ptx->sites.count; i++)
        bl_block_put(block, &(bl_cuda_site){drafts[i].stride, 0, drafts[i].place.line}, sizeof(bl_cuda_site),
                     1);
    for (uint32_t i = 0; i < ptx->sites.count && block->status == BL_OK; i++) {
        if (!drafts[i].place.file) continue;
        uint32_t earlier = i;
        while (earlier > 0 && drafts[earlier - 1].place.file != drafts[i].place.file) earlier--;
        uint32_t file = earlier ? ((bl_cuda_site *)(block->data + start))[earlier - 1].file
                                : bl_block_put_string(block, drafts[i].place.file);
        ((bl_cuda_site *)(block->data + start))[i].file = file;
    }
    return start;
}

static bl_cuda_kernel put_kernel(bl_text *block, const bl_ptx *ptx) {
    bl_cuda_kernel k = ptx->kernel;
    k.name = bl_block_put_string(block, ptx->name);
    k.slots =
        bl_block_put(block, ptx->slots.items, k.slot_count * sizeof(bl_cuda_slot), _Alignof(bl_cuda_slot));
    k.sites = put_sites(block, ptx);
    return k;
}

static bl_status lay_out(bl_text *block, const unit *units, size_t count, bl_span notes) {
    bl_layout layout = {.notes_size = notes.size};
    bl_cuda_layout ours = {.kernel_count = count};
    bl_block_put(block, &layout, sizeof layout, 1);
    bl_block_put(block, &ours, sizeof ours, 1);
    for (size_t i = 0; i < count; i++) bl_block_put(block, &(bl_cuda_kernel){0}, sizeof(bl_cuda_kernel), 1);
    layout.notes = bl_block_put(block, notes.data, notes.size, BL_NOTES_ALIGNMENT);
    for (size_t i = 0; i < count; i++) {
        bl_cuda_kernel k = put_kernel(block, &units[i].ptx);
        if (block->status == BL_OK) ((bl_cuda_layout *)(block->data + sizeof layout))->kernels[i] = k;
    }
    ours.ptx = bl_block_put(block, preamble, strlen(preamble), 1);
    for (size_t i = 0; i < count; i++) append_entry(block, &units[i].ptx);
    bl_block_put_string(block, "");
    BL_TRY(bl_block_check(block));
    memcpy(block->data, &layout, sizeof layout);
    memcpy(block->data + sizeof layout, &ours, sizeof ours);
    return BL_OK;
}

bl_status bl_cuda_program_compile(bl_program **out, bl_func *const *funcs, size_t count, bl_span notes,
                                  bl_pool *pool) {
    unit *units = BL_ALLOC(unit, count);
    if (!units) return BL_NO_MEMORY;
    for (size_t i = 0; i < count; i++) units[i] = (unit){.func = funcs[i], .number = i};
    bl_text block = {0};
    bl_status status = bl_pool_run(pool, count, lower_unit, units);
    if (status == BL_OK) status = lay_out(&block, units, count, notes);
    if (status == BL_OK) status = bl_cuda_program_load(out, block.data, block.size);
    bl_text_clear(&block);
    for (size_t i = 0; i < count; i++) bl_ptx_clear(&units[i].ptx);
    bl_free(units);
    return status;
}
