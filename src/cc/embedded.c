/* The bitcode that the build makes of library/. */
#include "cc/library/library.h"
#include "configuration.h"

#define EMBED(stem) \
    __asm__(".pushsection .rodata\n" #stem "_start: .incbin \"" CC_LIBRARY_FOLDER "/" #stem ".bc\"\n" #stem \
            "_end:\n.popsection"); \
    __attribute__((visibility("hidden"))) extern const char stem##_start[], stem##_end[]

EMBED(runtime);
EMBED(slopes);
EMBED(replacements);

const cc_bitcode cc_library[] = {
    {runtime_start, runtime_end}, {slopes_start, slopes_end}, {replacements_start, replacements_end}, {0}};
