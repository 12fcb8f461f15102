/* Chooses the traversal for this processor. */
#include "bvh/trace.h"

#include "base/memory.h"
#include "bvh/build.h"

_Static_assert(BL_BVH_STACK_ROOM >= 4 * BL_BVH_MOST_DEPTH * BL_BVH_WIDTH, "one ray's stack must always fit");

bl_bvh_trace_fn *bl_bvh_choose_trace(const char *isa) {
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                  __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
    bool wants_avx512 = isa && strcmp(isa, "avx512") == 0, wants_avx2 = isa && strcmp(isa, "avx2") == 0;
    if (avx512 && wants_avx512) return bl_bvh_trace_avx512;
    if (avx2 && (wants_avx512 || wants_avx2)) return bl_bvh_trace_avx2;
#else
    (void)isa;
#endif
    return bl_bvh_trace_portable;
}

bl_status bl_bvh_scratch_new(bl_bvh_scratch **out) {
    *out = BL_ALLOC(bl_bvh_scratch, 1);
    return *out ? BL_OK : BL_NO_MEMORY;
}

void bl_bvh_scratch_free(bl_bvh_scratch *scratch) { bl_free(scratch); }

bl_status bl_bvh_trace(const bl_bvh *bvh, const bl_bvh_query *query, bl_bvh_scratch *scratch) {
    return bvh->trace(bvh, query, scratch);
}
