#include "context/context.h"

#include <backlight/info.h>

bl_context_info bl_context_about(const bl_context *context) {
    bl_context_info info = {context->target.isa, context->target.width, bl_pool_threads(context->pool),
                            .cache_dir = context->cache_folder.data ? context->cache_folder.data : ""};
    bl_llvm_version(info.llvm);
    return info;
}
