/* backlight info */
#include "cli.h"

#include <gnu/libc-version.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* What follows the key on the first line that starts with it, if the file has one. */
static void show_line(const char *label, const char *path, const char *key) {
    char line[256];
    FILE *file = fopen(path, "r");
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) != 0) continue;
        const char *value = line + strlen(key) + strspn(line + strlen(key), " \t:=\"");
        printf("%-14s%.*s\n", label, (int)strcspn(value, "\"\n"), value);
        break;
    }
    if (file) fclose(file);
}

static void show_machine(void) {
    struct utsname system;
    show_line("System", "/etc/os-release", "PRETTY_NAME");
    if (!uname(&system)) printf("%-14s%s %s, %s\n", "Kernel", system.sysname, system.release, system.machine);
    printf("%-14s%s\n", "glibc", gnu_get_libc_version());
    show_line("Processor", "/proc/cpuinfo", "model name");
    show_line("Memory", "/proc/meminfo", "MemTotal");
    for (char **setting = environ; *setting; setting++)
        if (!strncmp(*setting, "BACKLIGHT_", strlen("BACKLIGHT_"))) printf("%-14s%s\n", "Setting", *setting);
}

static void show_card(uint32_t ordinal) {
    bl_cuda_card card;
    if (bl_cuda_describe(&card, ordinal) != BL_OK) {
        printf("%-14s%u: %s\n", "Card", ordinal, bl_last_error());
        return;
    }
    if (ordinal == 0)
        printf("%-14sa driver for version %u.%u\n", "CUDA", card.driver_version / 1000,
               card.driver_version % 1000 / 10);
    printf("%-14s%u: %s, sm_%u, %zu MiB\n", "Card", ordinal, card.name, card.capability, card.memory >> 20);
}

static void show_cards(void) {
    uint32_t count;
    if (bl_cuda_count(&count) != BL_OK) printf("%-14snot available: %s\n", "CUDA", bl_last_error());
    else if (!count) printf("%-14snot available: the driver finds no card\n", "CUDA");
    else
        for (uint32_t i = 0; i < count; i++) show_card(i);
    printf("%-14sCUDA is untested on hardware, and is used only by a variant that names it\n", "Note");
}

/* The context comes last, as its failure may be the bug. */
static void run(int argc, char **argv) {
    if (read_arguments(&info_verb, argc, argv, (const flag *[]){NULL}).count)
        die("`info` takes no arguments");
    printf("%-14s%s, built by %s\n", "Backlight", bl_version(), __VERSION__);
    show_machine();
    bl_context *context = NULL;
    fflush(stdout);
    must(bl_context_new(&context, NULL));
    bl_context_info info = bl_context_about(context);
    printf("%-14s%u.%u.%u, built in\n", "LLVM", info.llvm[0], info.llvm[1], info.llvm[2]);
    printf("%-14sthe CPU: %s, %u lanes, %u threads\n", "Device", info.isa, info.lanes, info.threads);
    show_cards();
    printf("%-14s%s\n", "Kernel cache", *info.cache_dir ? info.cache_dir : "none");
    bl_context_release(context);
}

const verb info_verb = {
    .name = "info",
    .summary = "Print what a bug report needs",
    .usage = "",
    .details = "Versions, the machine, the instruction set and threads in use, CUDA's driver and cards,\n"
               "and the kernel cache's folder.",
    .run = run,
};
