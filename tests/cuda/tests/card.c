#include "card.h"

#include <stdio.h>

void start_card(void) {
    static CUdevice next;
    CUcontext cx;
    stand_in_set("STAND_IN_CARDS", next + 1);
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&cx, next++));
    OK(cuCtxSetCurrent(cx));
}

CUstream new_stream(unsigned flags) {
    CUstream stream;
    OK(cuStreamCreate(&stream, flags));
    return stream;
}

CUdeviceptr new_words(size_t count, uint32_t value) {
    CUdeviceptr address;
    OK(cuMemAlloc_v2(&address, 4 * count));
    OK(cuMemsetD32Async(address, value, count, NULL));
    OK(cuStreamSynchronize(NULL));
    return address;
}

uint32_t read_word(CUdeviceptr address) {
    uint32_t word;
    OK(cuMemcpyDtoH_v2(&word, address, 4));
    return word;
}

CUresult load_kernel(CUmodule *out, const char *body) {
    char text[4096];
    snprintf(text, sizeof text, "%s%s\n}\n",
             ".version 6.3\n.target sm_75\n.address_size 64\n"
             ".visible .entry k(.param .b64 p) .maxntid 128, 1, 1 {\n"
             ".reg .pred %p<8>; .reg .b32 %r<16>; .reg .b64 %d<8>; .reg .f32 %f<4>;\n"
             ".local .align 8 .b8 frame[64];\n"
             "ld.param.b64 %d0, [p]; mov.u32 %r0, %tid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %ctaid.x;\n"
             "mad.lo.u32 %r0, %r1, %r2, %r0; mad.wide.u32 %d1, %r0, 4, %d0;\n",
             body);
    return cuModuleLoadData(out, text);
}

CUresult launch(CUmodule module, CUdeviceptr address, unsigned blocks, unsigned threads, CUstream stream) {
    CUfunction k;
    OK(cuModuleGetFunction(&k, module, "k"));
    return cuLaunchKernel(k, blocks, 1, 1, threads, 1, 1, 0, stream, (void *[]){&address}, NULL);
}

CUresult run(const char *body, CUdeviceptr address, unsigned blocks, unsigned threads) {
    CUmodule module;
    OK(load_kernel(&module, body));
    OK(launch(module, address, blocks, threads, NULL));
    return cuCtxSynchronize();
}
