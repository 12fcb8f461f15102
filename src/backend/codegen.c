/* Our IR arrives optimised, so none of LLVM's own optimiser runs: only its code generator. */
#include "backend/codegen.h"

#include "passes/dump.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
static const char triple[] = "x86_64-unknown-linux-gnu";
#else
static const char triple[] = "aarch64-unknown-linux-gnu";
#endif

typedef struct job {
    bl_compiled *out;
    const bl_func *func;
    const bl_isa *isa;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTargetMachineRef machine;
    LLVMMemoryBufferRef output;
    bool refused;   /* LLVM reported an error */
    bool abandoned; /* LLVM was left in mid-call, and its objects are not safe even to free */
} job;

static _Thread_local job *current;

/* LLVM would exit if this returned. Every caller of LLVM is under bl_protect. */
static void on_fatal_error(const char *reason) {
    if (current) current->abandoned = true;
    bl_throw(BL_INTERNAL, "LLVM failed: %s", reason);
}

/* Without a handler LLVM would print, and exit on an error. */
static void on_diagnostic(LLVMDiagnosticInfoRef info, void *user) {
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError) return;
    char *message = LLVMGetDiagInfoDescription(info);
    bl_set_error("LLVM failed: %s", message);
    LLVMDisposeMessage(message);
    ((job *)user)->refused = true;
}

static void start_llvm(void) {
    LLVMInstallFatalErrorHandler(on_fatal_error);
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    /* These passes take time and do not speed kernels up. Sinking even parts arithmetic from its loads, at
     * every bounds check. The options are global, but this copy of LLVM is ours alone. */
    static const char *const options[] = {"backlight", "-disable-lsr", "-disable-machine-cse",
                                          "-disable-machine-sink", "-enable-misched=false"};
    LLVMParseCommandLineOptions(BL_COUNT(options), options, NULL);
}

static _Noreturn void throw_message(const job *j, char *message) {
    bl_set_error("LLVM cannot compile %s: %s", j->func->name, message);
    LLVMDisposeMessage(message);
    bl_rethrow(BL_INTERNAL);
}

static void open_module(job *j) {
    LLVMTargetRef target = NULL;
    char *message = NULL;
    if (LLVMGetTargetFromTriple(triple, &target, &message)) throw_message(j, message);
    j->machine = LLVMCreateTargetMachine(target, triple, j->isa->cpu, "", LLVMCodeGenLevelLess, LLVMRelocPIC,
                                         LLVMCodeModelSmall);
    j->context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(j->context, on_diagnostic, j);
    j->module = LLVMModuleCreateWithNameInContext(j->func->name, j->context);
    j->builder = LLVMCreateBuilderInContext(j->context);
    LLVMSetTarget(j->module, triple);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(j->machine);
    LLVMSetModuleDataLayout(j->module, layout);
    LLVMDisposeTargetData(layout);
}

/* Code generation changes the module that it is given. */
static void emit(job *j, LLVMModuleRef module, LLVMCodeGenFileType type) {
    char *message = NULL;
    if (j->output) LLVMDisposeMemoryBuffer(j->output);
    j->output = NULL;
    bool failed = LLVMTargetMachineEmitToMemoryBuffer(j->machine, module, type, &message, &j->output);
    if (module != j->module) LLVMDisposeModule(module);
    if (failed) throw_message(j, message);
    if (j->refused) bl_rethrow(BL_INTERNAL);
}

static void dump_and_verify(job *j) {
    if (bl_dump_wanted("llvm")) {
        char *text = LLVMPrintModuleToString(j->module);
        bl_dump(j->func->name, "llvm", text, strlen(text));
        LLVMDisposeMessage(text);
    }
    if (getenv("BACKLIGHT_VERIFY")) {
        char *message = NULL;
        if (LLVMVerifyModule(j->module, LLVMReturnStatusAction, &message)) throw_message(j, message);
        LLVMDisposeMessage(message);
    }
    if (bl_dump_wanted("asm")) {
        emit(j, LLVMCloneModule(j->module), LLVMAssemblyFile);
        bl_dump(j->func->name, "asm", LLVMGetBufferStart(j->output), LLVMGetBufferSize(j->output));
    }
}

static void generate(void *argument) {
    job *j = argument;
    open_module(j);
    bl_lower_to_llvm(&j->out->lowered, j->func, j->isa, j->module, j->builder, &j->out->arena);
    dump_and_verify(j);
    emit(j, j->module, LLVMObjectFile);
    j->out->image = bl_link(LLVMGetBufferStart(j->output), &j->out->arena);
}

bl_status bl_codegen(bl_compiled *out, const bl_func *func, const bl_isa *isa) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_llvm);
    job j = {.out = out, .func = func, .isa = isa};
    current = &j;
    bl_status status = bl_protect(generate, &j);
    current = NULL;
    if (j.abandoned) return status;
    if (j.output) LLVMDisposeMemoryBuffer(j.output);
    if (j.builder) LLVMDisposeBuilder(j.builder);
    if (j.context) LLVMContextDispose(j.context); /* and with it the module */
    if (j.machine) LLVMDisposeTargetMachine(j.machine);
    return status;
}

void bl_llvm_version(uint32_t version[3]) { LLVMGetVersion(&version[0], &version[1], &version[2]); }
