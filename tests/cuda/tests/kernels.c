/* The stand-in runs PTX as its manual says, and refuses what a card would. */
#include "card.h"

#include <stdio.h>

TEST(malformed_ptx_is_refused) {
    static const char *const bodies[] = {
        "add.u32 %r1, %r1, %d1; ret;",
        "add.u32 %r1, %r1, %f1; ret;",
        "add.u32 %r1, %r1; ret;",
        "add.rn.f32 %r1, %r1, 1; ret;",
        "add.u32 %r1, %r16, 1; ret;",
        "add.u32 1, %r1, 1; ret;",
        "add.u32 %r1, %r1, 0f3F800000; ret;",
        "shl.b64 %d1, %d1, %d1; ret;",
        "@%r1 ret; ret;",
        "ld.param.b64 %d1, [p+4]; ret;",
        "add.u32 %r1, %tid.x, 1; ret;",
        "bra nowhere;",
        "cvt.f32.f64 %r1, %d1; ret;",
        "L: L: ret;",
        "ret; // π",
    };
    start_card();
    CUmodule module;
    for (size_t k = 0; k < sizeof bodies / sizeof *bodies; k++)
        GIVES(load_kernel(&module, bodies[k]), ERROR_INVALID_PTX);
    OK(load_kernel(&module, "ret;"));
    GIVES(launch(module, 0, 1, 129, NULL), ERROR_INVALID_VALUE);
    GIVES(launch(module, 0, 0, 32, NULL), ERROR_INVALID_VALUE);
}

TEST(the_corners_of_arithmetic_follow_the_manual) {
    static const struct {
        const char *code;
        uint32_t wanted;
    } cases[] = {
        {"cvt.rzi.s32.f32 %r1, 0f4F000000;", 0x7fffffff},
        {"cvt.rzi.u32.f32 %r1, 0fBF800000;", 0},
        {"cvt.rzi.s32.f32 %r1, 0f7FC00000;", 0},
        {"cvt.rni.f32.f32 %r1, 0f40200000;", 0x40000000},
        {"add.rn.f32 %r1, 0fFFC00001, 0f00000000;", 0x7fffffff},
        {"add.rn.f32 %r1, 0f00000001, 0f00000001;", 2},
        {"copysign.f32 %r1, 0fBF800000, 0f40000000;", 0xc0000000},
        {"shl.b32 %r1, 1, 33;", 0},
        {"shr.s32 %r1, -8, 33;", 0xffffffff},
        {"bfe.s32 %r1, 0x180, 0, 8;", 0xffffff80},
        {"bfind.u32 %r1, 0;", 0xffffffff},
        {"clz.b64 %r1, 0;", 64},
        {"rem.s32 %r1, -7, 2;", 0xffffffff},
        {"setp.ne.f32 %p0, 0f7FC00000, 0f00000000; selp.b32 %r1, 1, 2, %p0;", 2},
        {"st.global.b32 [%d0], 1; red.global.add.f32 [%d0], 0f00000001; ld.global.b32 %r1, [%d0];", 0},
        {"st.local.b64 [frame+8], 0x1122334455667788; ld.local.u16 %r1, [frame+14];", 0x1122},
    };
    start_card();
    CUdeviceptr word = new_words(1, 0);
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        char body[256];
        snprintf(body, sizeof body, "%s st.global.b32 [%%d0], %%r1; ret;", cases[k].code);
        OK(run(body, word, 1, 1));
        if (read_word(word) != cases[k].wanted) FAIL("%s gives %#x", cases[k].code, read_word(word));
    }
}

TEST(lanes_that_part_keep_their_own_registers) {
    enum { BLOCKS = 50, THREADS = 100 };
    start_card();
    CUdeviceptr words = new_words(BLOCKS * THREADS, 0);
    OK(run("add.u32 %r3, %r0, 1; mov.b32 %r4, 0;"
           "L: setp.eq.u32 %p0, %r3, 1; @%p0 bra done;"
           "and.b32 %r5, %r3, 1; setp.eq.u32 %p1, %r5, 1; @%p1 bra odd;"
           "shr.u32 %r6, %r3, 1;"
           "back: mov.b32 %r3, %r6; add.u32 %r4, %r4, 1; bra L;"
           "done: st.global.b32 [%d1], %r4; ret;"
           "odd: mul.lo.u32 %r7, %r3, 3; add.u32 %r6, %r7, 1; bra back;",
           words, BLOCKS, THREADS));
    for (uint32_t k = 0; k < BLOCKS * THREADS; k++) {
        uint32_t steps = 0;
        for (uint32_t n = k + 1; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
        assert_int_equal(read_word(words + 4 * k), steps);
    }
}

TEST(a_sync_waits_for_the_lanes_that_it_names) {
    start_card();
    CUdeviceptr words = new_words(4096, 0);
    OK(run("mov.u32 %r3, %laneid; mov.b32 %r4, 0;"
           "L: add.u32 %r4, %r4, 1; setp.le.u32 %p0, %r4, %r3; @%p0 bra L;"
           "and.b32 %r5, %r3, 3; match.any.sync.b32 %r6, %r5, -1; bfind.u32 %r7, %r6;"
           "shfl.sync.idx.b32 %r8, %r4, %r7, 31, %r6; st.global.b32 [%d1], %r8; ret;",
           words, 32, 128));
    for (uint32_t k = 0; k < 4096; k++) assert_int_equal(read_word(words + 4 * k), 29 + k % 4);
}

TEST(threads_come_in_no_order_and_warps_may_split) {
    enum { COUNT = 1 << 15 };
    start_card();
    CUdeviceptr words = new_words(COUNT + 1, 0);
    OK(run("atom.global.add.u32 %r3, [%d0], 1; st.global.b32 [%d1+4], %r3; ret;", words, COUNT / 128, 128));
    uint32_t in_place = 0, split = 0;
    for (uint32_t k = 0; k < COUNT; k++) in_place += read_word(words + 4 + 4 * k) == k;
    CHECK(read_word(words) == COUNT && in_place < COUNT / 8);
    OK(run("activemask.b32 %r3; st.global.b32 [%d1], %r3; ret;", words, COUNT / 128, 128));
    for (uint32_t k = 0; k < COUNT; k++) split += read_word(words + 4 * k) != UINT32_MAX;
    CHECK(split > 0 && split < COUNT / 8);
}

TEST(a_lock_is_released_though_its_warp_spins) {
    start_card();
    CUdeviceptr words = new_words(2, 0);
    OK(run("L: atom.acq_rel.gpu.global.cas.b32 %r3, [%d0], 0, 1; setp.ne.u32 %p0, %r3, 0; @%p0 bra L;"
           "ld.global.b32 %r4, [%d0+4]; add.u32 %r4, %r4, 1; st.global.b32 [%d0+4], %r4;"
           "atom.acq_rel.gpu.global.cas.b32 %r3, [%d0], 1, 0; ret;",
           words, 2, 128));
    assert_int_equal(read_word(words + 4), 256);
}

TEST(what_a_card_would_fault_on_kills_the_context) {
    static const struct {
        const char *body;
        CUresult death;
    } cases[] = {
        {"ld.global.b32 %r1, [%d1+4]; ret;", CUDA_ERROR_ILLEGAL_ADDRESS},
        {"st.global.u8 [%d1+-1], 0; ret;", CUDA_ERROR_ILLEGAL_ADDRESS},
        {"ld.local.b32 %r1, [frame+64]; ret;", CUDA_ERROR_ILLEGAL_ADDRESS},
        {"ld.global.b64 %d2, [%d0+4]; ret;", CUDA_ERROR_MISALIGNED_ADDRESS},
        {"bar.warp.sync 1; ret;", CUDA_ERROR_ILLEGAL_INSTRUCTION},
        {"setp.eq.u32 %p0, %r0, 0; @%p0 bra L; bar.warp.sync -1; ret; L: match.any.sync.b32 %r1, 0, -1; ret;",
         CUDA_ERROR_ILLEGAL_INSTRUCTION},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        start_card();
        assert_int_equal(run(cases[k].body, new_words(32, 0), 1, 32), cases[k].death);
    }
}
