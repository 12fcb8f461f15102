#include "cfront/import.h"

#include "cfront/prepare.h"
#include "cfront/translate.h"
#include "passes/passes.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>

typedef struct import {
    bl_importer im;
    bl_arena arena, scratch; /* for the whole import, and for one function */
    const void *bitcode;
    size_t size;
    BL_LIST(bl_func *) defined;
} import;

/* Without a handler, LLVM prints its errors and exits. */
static void note_diagnostic(LLVMDiagnosticInfoRef info, void *user) {
    (void)user;
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError) return;
    char *message = LLVMGetDiagInfoDescription(info);
    bl_set_error("this is not LLVM bitcode of Backlight's version: %s", message);
    LLVMDisposeMessage(message);
}

static void parse(import *job) {
    bl_importer *im = &job->im;
    LLVMMemoryBufferRef bytes = LLVMCreateMemoryBufferWithMemoryRange(job->bitcode, job->size, "", false);
    bool failed = LLVMParseBitcodeInContext2(im->context, bytes, &im->source);
    LLVMDisposeMemoryBuffer(bytes);
    if (failed) bl_rethrow(BL_INVALID);
    if (!bl_c_starts_with(LLVMGetTarget(im->source), "nvptx64"))
        bl_throw(BL_UNSUPPORTED, "kernel C must be compiled for nvptx64, not %s", LLVMGetTarget(im->source));
    if (LLVMVerifyModule(im->source, LLVMReturnStatusAction, NULL))
        bl_throw(BL_INVALID, "the bitcode breaks the rules of LLVM's IR");
    im->data = LLVMGetModuleDataLayout(im->source);
}

/* Returns false if the function has a loop with several entries. */
static bool define(import *job, LLVMValueRef function) {
    bl_importer *im = &job->im;
    bl_arena_clear(&job->scratch);
    bl_c_visit(im, function);
    bl_c_graph graph;
    if (!bl_c_build_graph(im, &graph, function)) return false;
    bl_func *func = bl_c_declare(im, function);
    if (func->body) bl_throw_at(BL_INVALID, im->place, "%s is already defined", func->name);
    BL_APPEND(&job->arena, job->defined, func);
    bl_c_define(im, func, function, &graph);
    bl_pass_dce(func);
    return true;
}

static void run(void *argument) {
    import *job = argument;
    bl_importer *im = &job->im;
    parse(job);
    if (LLVMGetFirstGlobalAlias(im->source))
        bl_c_refuse(im, "the alias %s is not supported", bl_c_name(LLVMGetFirstGlobalAlias(im->source)));
    bl_c_prepare(im);
    bl_c_values tangled = {0};
    BL_EACH_FUNCTION(f, im) {
        if (LLVMIsDeclaration(f) || LLVMGetLinkage(f) == LLVMInternalLinkage) continue;
        if (!define(job, f)) BL_APPEND(&job->arena, tangled, f);
    }
    if (tangled.count == 0) return;
    /* Last, so that the other functions keep their switches. */
    bl_c_visit(im, tangled.items[0]);
    bl_c_make_reducible(im);
    for (uint32_t i = 0; i < tangled.count; i++)
        if (!define(job, tangled.items[i]))
            bl_c_refuse(im, "LLVM cannot untangle a loop that is entered in several places");
}

static void drop_body(bl_func *func) {
    bl_arena_clear(&func->arena);
    bl_arena_clear(&func->draft);
    bl_arena_clear(&func->scratch);
    func->body = NULL;
    func->id_count = 0;
}

bl_status bl_import(bl_module *module, const void *bitcode, size_t size) {
import job = {.im = {.module = module, .context = LLVMContextCreate() }, .bitcode = bitcode, .size = size };
    job.im.arena = &job.scratch;
    job.im.builder = LLVMCreateBuilderInContext(job.im.context);
    LLVMContextSetDiagnosticHandler(job.im.context, note_diagnostic, NULL);
    uint32_t count = module->funcs.count;
    bl_status status = bl_protect(run, &job);
    if (status != BL_OK) {
        for (uint32_t i = 0; i < job.defined.count; i++) drop_body(job.defined.items[i]);
        module->funcs.count = count;
    }
    LLVMDisposeBuilder(job.im.builder);
    LLVMContextDispose(job.im.context); /* with its module */
    bl_arena_clear(&job.scratch);
    bl_arena_clear(&job.arena);
    return status;
}
