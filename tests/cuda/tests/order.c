/* The stand-in shows up a missing copy, a missing wait and an early free. */
#include "card.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

static const char store_number[] = "st.global.b32 [%d1], %r0; ret;";

TEST(the_host_cannot_read_device_memory) {
    start_card();
    CUdeviceptr words = new_words(1, 7);
    int ends[2];
    CHECK(pipe(ends) == 0);
    /* The system reports what would crash the test. */
    CHECK(write(ends[1], (void *)words, 4) == -1 && errno == EFAULT); // NOLINT(performance-no-int-to-ptr)
    close(ends[0]);
    close(ends[1]);
}

TEST(fresh_memory_is_not_zero_and_runs_out) {
    start_card();
    CUdeviceptr address;
    OK(cuMemAlloc_v2(&address, 3ull << 30));
    CHECK(read_word(address + (1 << 30)) != 0);
    GIVES(cuMemAlloc_v2(&address, 3ull << 30), ERROR_OUT_OF_MEMORY);
    OK(cuMemFree_v2(address));
    GIVES(cuMemsetD8Async(address, 0, 1, NULL), ERROR_INVALID_VALUE);
}

TEST(another_streams_write_is_seen_only_after_a_wait) {
    start_card();
    CUdeviceptr word = new_words(1, 1);
    CUstream writer = new_stream(CU_STREAM_NON_BLOCKING);
    CUevent written;
    OK(cuEventCreate(&written, 0));
    OK(cuMemsetD32Async(word, 2, 1, writer));
    OK(cuEventRecord(written, writer));
    OK(cuMemsetD32Async(word, 3, 1, writer));
    assert_int_equal(read_word(word), 1);
    OK(cuStreamWaitEvent(NULL, written, 0));
    OK(cuEventDestroy_v2(written));
    assert_int_equal(read_word(word), 2);
    GIVES(cuStreamQuery(writer), ERROR_NOT_READY);
    OK(cuStreamSynchronize(writer));
    assert_int_equal(read_word(word), 3);
}

TEST(the_legacy_stream_is_ordered_with_blocking_streams) {
    start_card();
    CUdeviceptr words = new_words(2, 1);
    CUstream blocking = new_stream(0);
    OK(cuMemsetD32Async(words, 2, 1, NULL));
    OK(cuMemcpyDtoDAsync_v2(words + 4, words, 4, blocking));
    assert_int_equal(read_word(words + 4), 2);
}

TEST(a_pinned_source_is_read_late_and_a_pageable_one_at_once) {
    start_card();
    CUdeviceptr words = new_words(2, 0);
    uint32_t pageable = 1, *pinned, back = 0;
    OK(cuMemHostAlloc((void **)&pinned, 4, 0));
    *pinned = 1;
    OK(cuMemcpyHtoDAsync_v2(words, &pageable, 4, NULL));
    OK(cuMemcpyHtoDAsync_v2(words + 4, pinned, 4, NULL));
    OK(cuMemcpyDtoHAsync_v2(&back, words, 4, NULL));
    pageable = *pinned = 2;
    assert_int_equal(back, 0);
    assert_int_equal(read_word(words + 4), pageable);
    assert_int_equal(back, 1);
}

TEST(freeing_what_pending_work_uses_kills_the_context) {
    for (int early = 0; early < 3; early++) {
        start_card();
        CUdeviceptr words = new_words(32, 0);
        CUmodule module;
        void *pinned;
        OK(cuMemHostAlloc(&pinned, 4, 0));
        OK(load_kernel(&module, store_number));
        OK(launch(module, words, 1, 32, NULL));
        OK(cuMemcpyHtoDAsync_v2(new_words(1, 0), pinned, 4, NULL));
        OK(launch(module, words, 1, 32, NULL));
        OK(early == 0 ? cuMemFree_v2(words) : early == 1 ? cuMemFreeHost(pinned) : cuModuleUnload(module));
        CUresult death = early < 2 ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_ERROR_LAUNCH_FAILED;
        assert_int_equal(cuStreamSynchronize(NULL), death);
        assert_int_equal(cuMemAlloc_v2(&words, 4), death);
    }
}

static void *allocate_without_a_context(void *result) {
    CUdeviceptr address;
    *(CUresult *)result = cuMemAlloc_v2(&address, 4);
    return NULL;
}

TEST(a_context_is_current_in_one_thread) {
    start_card();
    pthread_t thread;
    CUresult result;
    CHECK(pthread_create(&thread, NULL, allocate_without_a_context, &result) == 0);
    pthread_join(thread, NULL);
    GIVES(result, ERROR_INVALID_CONTEXT);
}

TEST(an_endless_kernel_can_be_polled_and_told_to_stop) {
    start_card();
    CUdeviceptr flag = new_words(1, 0);
    CUstream busy = new_stream(CU_STREAM_NON_BLOCKING), other = new_stream(CU_STREAM_NON_BLOCKING);
    CUmodule module;
    OK(load_kernel(&module,
                   "L: ld.volatile.global.b32 %r1, [%d0]; setp.eq.u32 %p0, %r1, 0; @%p0 bra L; ret;"));
    OK(launch(module, flag, 3, 128, busy));
    for (int poll = 0; poll < 3; poll++) GIVES(cuStreamQuery(busy), ERROR_NOT_READY);
    OK(cuMemsetD32Async(flag, 1, 1, other));
    OK(cuStreamSynchronize(other));
    OK(cuStreamSynchronize(busy));
}

TEST(a_planned_failure_strikes_once) {
    start_card();
    stand_in_fail_after(1, CUDA_ERROR_OUT_OF_MEMORY);
    OK(cuCtxSynchronize());
    GIVES(cuCtxSynchronize(), ERROR_OUT_OF_MEMORY);
    OK(cuCtxSynchronize());
}
