/* The pool, copies, fills and other libraries' streams. */
#include "card.h"

#include "backend/cuda/card.h"

#include <string.h>

TEST(freed_memory_is_used_again_and_counted) {
    void *first = NULL, *second = NULL;
    bl_cuda_trim();
    CHECK_OK(bl_cuda_allocate(&first, 100000));
    size_t used = bl_cuda_memory_usage().used;
    CHECK((uintptr_t)first % 256 == 0 && used >= 100000 && used <= 112500);
    bl_cuda_free(first, false);
    CHECK(bl_cuda_memory_usage().used == 0 && bl_cuda_memory_usage().pooled == used);
    CHECK_OK(bl_cuda_allocate(&second, 99999));
    CHECK(second == first);
    bl_cuda_free(second, false);
    bl_cuda_trim();
    bl_cuda_usage usage = bl_cuda_memory_usage();
    CHECK(usage.pooled == 0 && usage.peak >= used);
}

TEST(a_full_card_gives_back_idle_memory_and_then_says_so) {
    void *idle = NULL, *large = NULL, *more = NULL;
    CHECK_FAILS(bl_cuda_allocate(&more, SIZE_MAX), BL_NO_MEMORY, "the card is out of memory");
    bl_cuda_trim();
    stand_in_choose("STAND_IN_MEMORY_MB", 64);
    CHECK_OK(bl_cuda_allocate(&idle, 30 << 20));
    bl_cuda_free(idle, true);
    CHECK_OK(bl_cuda_allocate(&large, 62 << 20));
    CHECK_FAILS(bl_cuda_allocate(&more, 8 << 20), BL_NO_MEMORY, "the card is out of memory");
    bl_cuda_free(large, false);
    CHECK_OK(bl_cuda_allocate(&more, 8 << 20));
    bl_cuda_free(more, false);
    bl_cuda_trim();
    stand_in_choose("STAND_IN_MEMORY_MB", 4096);
}

TEST(idle_memory_is_bounded) {
    bl_cuda_card card;
    CHECK_OK(bl_cuda_describe(&card, 0));
    for (size_t share = 5; share < 12; share++) {
        void *memory = NULL;
        CHECK_OK(bl_cuda_allocate(&memory, card.memory / share));
        bl_cuda_free(memory, false);
        CHECK(bl_cuda_memory_usage().pooled <= card.memory / 4);
    }
    bl_cuda_trim();
}

TEST(uploads_have_read_their_source_when_they_return) {
    enum { PIECE = 300000, PIECES = 12, LARGE = 2 * PIECE };
    static uint8_t piece[LARGE], back[PIECES * PIECE + LARGE];
    char *memory = NULL;
    CHECK_OK(bl_cuda_allocate((void **)&memory, sizeof back));
    for (size_t i = 0; i <= PIECES; i++) {
        memset(piece, (int)i + 1, sizeof piece);
        CHECK_OK(bl_cuda_upload(memory + i * PIECE, piece, i < PIECES ? PIECE : LARGE));
    }
    memset(piece, 0, sizeof piece);
    CHECK_OK(bl_cuda_download(back, memory, sizeof back));
    for (size_t i = 0; i < sizeof back; i++) CHECK(back[i] == BL_MIN(i / PIECE, PIECES) + 1);
    bl_cuda_free(memory, false);
}

/* The driver itself reads a pinned source, such as a tensor of PyTorch's, only when the copy runs. */
TEST(a_large_upload_has_read_even_a_pinned_source) {
    enum { SIZE = 1 << 20 };
    cu_result (*free_pinned)(void *) = driver_symbol("cuMemFreeHost");
    void *pinned = NULL;
    uint8_t last = 0;
    CHECK_OK(bl_card_enter());
    CHECK_OK(BL_CU(cuMemHostAlloc, &pinned, SIZE, 0));
    char *memory = new_on_card(memset(pinned, 7, SIZE), SIZE);
    memset(pinned, 0, SIZE);
    CHECK_OK(bl_cuda_download(&last, memory + SIZE - 1, 1));
    CHECK(last == 7 && free_pinned(pinned) == 0);
    bl_cuda_free(memory, false);
    bl_card_leave(BL_OK);
}

TEST(memory_goes_back_to_the_driver_only_after_pending_work_has_read_it) {
    uint32_t got = 0;
    void *source = new_on_card(&(uint32_t){7}, sizeof got), *copy = new_on_card(&got, sizeof got);
    CHECK_OK(bl_cuda_copy(copy, source, sizeof got));
    bl_cuda_free(source, false);
    bl_cuda_trim();
    CHECK_OK(bl_cuda_download(&got, copy, sizeof got));
    CHECK(got == 7 && bl_cuda_memory_usage().pooled == 0);
    bl_cuda_free(copy, false);
}

TEST(fills_and_copies_touch_only_their_range) {
    enum { COUNT = 3001, MARGIN = 8 };
    static const uint64_t patterns[] = {0x0102030405060708, 0x0a0b0c0d0a0b0c0d};
    static char zeros[8 * COUNT + 2 * MARGIN], wanted[sizeof zeros], got[sizeof zeros];
    for (size_t size = 1; size <= 8; size *= 2)
        for (size_t p = 0; p < BL_COUNT(patterns); p++) {
            char *filled = new_on_card(zeros, sizeof zeros), *copy = new_on_card(zeros, sizeof zeros);
            CHECK_OK(bl_cuda_fill(filled + MARGIN, patterns[p], size, COUNT));
            CHECK_OK(bl_cuda_copy(copy + 1, filled + 1, sizeof zeros - 1));
            bl_cuda_free(filled, false);
            CHECK_OK(bl_cuda_download(got, copy, sizeof got));
            memset(wanted, 0, sizeof wanted);
            for (size_t i = 0; i < COUNT; i++) memcpy(wanted + MARGIN + i * size, &patterns[p], size);
            CHECK(memcmp(wanted, got, sizeof got) == 0);
            bl_cuda_free(copy, false);
        }
}

TEST(memory_that_is_not_the_cards_is_refused) {
    char host[100] = {0}, *memory = new_on_card(host, sizeof host);
    bl_cuda_work *work = NULL;
    CHECK_OK(bl_cuda_work_new(&work, NULL));
    CHECK_FAILS(bl_cuda_work_bind(work, &(bl_span)SPAN(host), 1), BL_INVALID, "not within");
    CHECK_FAILS(bl_cuda_work_bind(work, &(bl_span){memory + 1, 100}, 1), BL_INVALID, "not within");
    CHECK_FAILS(bl_cuda_check_memory(memory, SIZE_MAX), BL_INVALID, "not within");
    CHECK_FAILS(bl_cuda_upload(memory + 50, host, 51), BL_INVALID, "not within");
    CHECK_FAILS(bl_cuda_copy(memory, memory + 10, 11), BL_INVALID, "overlaps");
    CHECK_FAILS(bl_cuda_fill(memory + 2, 0, 4, 1), BL_INVALID, "misaligned");
    CHECK_FAILS(bl_cuda_fill(memory, 0, 3, 1), BL_INVALID, "not 3");
    bl_cuda_free(memory, false);
    CHECK_FAILS(bl_cuda_download(host, memory, 1), BL_INVALID, "not within");
    bl_cuda_work_free(work);
}

/* The test plays another library, with memory and a stream of its own. */
typedef struct stranger {
    cu_stream stream;
    cu_address address;
    void *memory;
} stranger;

static stranger stranger_new(size_t bytes) {
    stranger s = {0};
    CHECK_OK(bl_card_enter());
    CHECK_OK(BL_CU(cuStreamCreate, &s.stream, CU_STREAM_NON_BLOCKING));
    CHECK_OK(BL_CU(cuMemAlloc, &s.address, bytes));
    memcpy((void *)&s.memory, &s.address, sizeof s.address);
    return s;
}

static void stranger_clear(stranger s) {
    CHECK_OK(bl_cuda_synchronise_context());
    CHECK_OK(bl_card_leave(BL_CU(cuMemFree, s.address)));
}

TEST(another_librarys_stream_and_ours_wait_for_each_other) {
    stranger s = stranger_new(1024);
    uint32_t got = 0;
    CHECK_OK(bl_cuda_check_memory(s.memory, 1024));
    CHECK_FAILS(bl_cuda_check_memory(s.memory, (size_t)1 << 44), BL_INVALID, "not within");
    CHECK_OK(BL_CU(cuMemsetD32Async, s.address, 5, 256, s.stream));
    CHECK_OK(bl_cuda_wait_for((uintptr_t)s.stream));
    CHECK_OK(bl_cuda_download(&got, s.memory, sizeof got));
    CHECK(got == 5);
    CHECK_OK(bl_cuda_fill(s.memory, 6, 4, 256));
    CHECK_OK(bl_cuda_make_wait((uintptr_t)s.stream));
    CHECK_OK(BL_CU(cuMemcpyDtoHAsync, &got, s.address, sizeof got, s.stream));
    CHECK_OK(BL_CU(cuStreamSynchronize, s.stream));
    CHECK(got == 6);
    stranger_clear(s);
}

TEST(shared_memory_is_reused_only_after_the_other_library_has_read_it) {
    enum { ROUNDS = 200 };
    stranger s = stranger_new(4 * ROUNDS);
    bl_cuda_trim();
    for (uint32_t i = 0; i < ROUNDS; i++) {
        void *lent = new_on_card(&i, sizeof i);
        CHECK_OK(bl_cuda_make_wait((uintptr_t)s.stream));
        CHECK_OK(BL_CU(cuMemcpyDtoDAsync, s.address + sizeof i * i, bl_address_of(lent), sizeof i, s.stream));
        bl_cuda_free(lent, true);
        CHECK_OK(bl_cuda_synchronise());
    }
    CHECK(bl_cuda_memory_usage().pooled < 256 * ROUNDS / 2);
    uint32_t got[ROUNDS];
    CHECK_OK(bl_cuda_wait_for((uintptr_t)s.stream));
    CHECK_OK(bl_cuda_download(got, s.memory, sizeof got));
    for (uint32_t i = 0; i < ROUNDS; i++) CHECK(got[i] == i);
    stranger_clear(s);
}
