#include "render/driver/sort.h"

#include "support/harness.h"

TEST(sorting_keeps_entries_whole_and_groups_their_materials) {
    enum { STRIDE = BL_LARGEST_QUEUE, BODIES = 40 };
    bl_body bodies[BODIES] = {0};
    uint64_t random = 1;
    for (uint32_t trial = 0; trial < 200; trial++) {
        uint32_t words[3][STRIDE], met[STRIDE], count = trial ? test_random(&random) % STRIDE : STRIDE;
        for (int i = 0; i < BODIES; i++) bodies[i].bsdf.key = test_random(&random) % (1 + trial % 15);
        for (uint32_t i = 0; i < STRIDE; i++) {
            uint32_t body = test_random(&random) % (BODIES + 10);
            words[0][i] = met[i] = body < BODIES ? body : BL_NONE;
            words[1][i] = words[2][i] = i;
        }
        bl_sort_by_material((bl_columns){words[0], 2, STRIDE}, count, words[0],
                            (bl_span){bodies, sizeof bodies});
        bool seen[STRIDE] = {0};
        for (uint32_t i = 0, last = 0; i < STRIDE; i++) {
            uint32_t from = words[1][i], key = met[from] == BL_NONE ? BL_NONE : bodies[met[from]].bsdf.key;
            CHECK(!seen[from] && words[0][i] == met[from] && words[2][i] == i);
            CHECK(i < count ? key >= last : from == i);
            seen[from] = true, last = key;
        }
    }
}
