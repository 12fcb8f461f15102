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
    printf("%-14s%s\n", "Kernel cache", *info.cache_dir ? info.cache_dir : "none");
    bl_context_release(context);
}

const verb info_verb = {
    .name = "info",
    .summary = "Print what a bug report needs",
    .usage = "",
    .details =
        "Versions, the machine, the instruction set and threads in use, and the kernel cache's folder.",
    .run = run,
};
