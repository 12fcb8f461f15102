#include "support.h"

#include "cfront/math_ir.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "passes/passes.h"

#include <stdlib.h>
#include <string.h>

static bl_module math;

__attribute__((constructor)) static void verify_every_pass(void) { setenv("BACKLIGHT_VERIFY", "1", 1); }
__attribute__((destructor)) static void clear_math(void) { bl_module_clear(&math); }

bl_func *parse(bl_module *module, const char *text) {
    CHECK_OK(bl_module_parse(module, "test", text, strlen(text)));
    bl_func *last = NULL;
    for (uint32_t i = 0; i < module->funcs.count; i++) {
        if (!module->funcs.items[i]->body) continue;
        last = module->funcs.items[i];
        CHECK_OK(bl_func_verify(last, "the test"));
    }
    CHECK(last);
    return last;
}

typedef struct job {
    void (*pass)(bl_func *);
    bl_func *func;
    const bl_func *kernel;
    uint32_t width;
    bool twice;
} job;

static void do_job(void *user) {
    job *j = user;
    if (j->pass) j->pass(j->func);
    else
        j->func =
            (j->twice ? bl_vectorise_twice : bl_vectorise)(j->kernel->module, "vector", j->kernel, j->width);
}

bl_status run_pass(void (*pass)(bl_func *), bl_func *func) {
    return bl_protect(do_job, &(job){.pass = pass, .func = func});
}

static void legalise_exactly(bl_func *func) { bl_legalise(func, &math, false); }

bl_status legalise(bl_func *func) {
    if (math.funcs.count == 0) parse(&math, bl_math_ir);
    return run_pass(legalise_exactly, func);
}

static bl_status do_vectorising(bl_func **out, job j) {
    bl_status status = bl_protect(do_job, &j);
    *out = j.func;
    return status;
}

bl_status vectorise(bl_func **out, const bl_func *kernel, uint32_t width) {
    return do_vectorising(out, (job){.kernel = kernel, .width = width});
}

bl_status vectorise_twice(bl_func **out, const bl_func *kernel, uint32_t width) {
    return do_vectorising(out, (job){.kernel = kernel, .width = width, .twice = true});
}

static uint32_t count_in(const bl_region *region, bl_op op, uint32_t flags) {
    uint32_t count = 0;
    BL_EACH_INST (inst, region) {
        count += inst->op == op && (inst->flags & flags) == flags;
        for (uint32_t i = 0; i < inst->region_count; i++) count += count_in(inst->regions[i], op, flags);
    }
    return count;
}

uint32_t count_ops(const bl_func *func, bl_op op, uint32_t flags) { return count_in(func->body, op, flags); }
