#include "backend/link.h"

#include <elf.h>
#include <math.h>
#include <string.h>

/* The compiler's library does these under the names below. */
static float float_of_half(_Float16 x) { return x; }
static double double_of_half(_Float16 x) { return x; }
static _Float16 half_of_float(float x) { return (_Float16)x; }
static _Float16 half_of_double(double x) { return (_Float16)x; }

#define IMPORT(name, function) {name, (void (*)(void))(function)}

static const struct {
    const char *name;
    void (*function)(void);
} imports[] = {
    IMPORT("memset", memset),
    IMPORT("fma", fma),
    IMPORT("fmaf", fmaf),
    IMPORT("__extendhfsf2", float_of_half),
    IMPORT("__extendhfdf2", double_of_half),
    IMPORT("__truncsfhf2", half_of_float),
    IMPORT("__truncdfhf2", half_of_double),
};

/* An image starts with a stub for each import, which jumps to the address that follows it. */
typedef struct stub {
    uint32_t jump[2];
    void (*function)(void);
} stub;

void bl_linked_bind(char *bytes) {
    for (size_t i = 0; i < BL_COUNT(imports); i++) {
#if defined(__x86_64__)
        stub s = {{0x000225ff, 0xcccc0000}, imports[i].function}; /* jmp *2(%rip) */
#else
        stub s = {{0x58000050, 0xd61f0200}, imports[i].function}; /* ldr x16, .+8; br x16 */
#endif
        memcpy(bytes + i * sizeof s, &s, sizeof s);
    }
}

typedef struct linker {
    const char *object;
    const Elf64_Shdr *sections;
    uint32_t *starts; /* of each section in the image, or 0 if it is left out */
    bl_linked image;
} linker;

static void lay_out(linker *k, uint32_t count, bl_arena *arena) {
    uint64_t size = BL_COUNT(imports) * sizeof(stub);
    for (uint32_t i = 0; i < count; i++) {
        const Elf64_Shdr *section = &k->sections[i];
        if (!(section->sh_flags & SHF_ALLOC)) continue;
        if (section->sh_flags & SHF_WRITE) bl_throw(BL_INTERNAL, "generated code has writable data");
        uint64_t alignment = BL_MAX(section->sh_addralign, 64);
        k->starts[i] = (size + alignment - 1) & -alignment;
        size = k->starts[i] + section->sh_size;
    }
    k->image = (bl_linked){.bytes = BL_NEW(arena, char, size), .size = size};
    for (uint32_t i = 0; i < count; i++)
        if (k->starts[i])
            memcpy(k->image.bytes + k->starts[i], k->object + k->sections[i].sh_offset,
                   k->sections[i].sh_size);
}

static uint64_t symbol_offset(const linker *k, const Elf64_Shdr *table, uint32_t number) {
    const Elf64_Sym *symbol = (const Elf64_Sym *)(k->object + table->sh_offset) + number;
    if (symbol->st_shndx != SHN_UNDEF) return k->starts[symbol->st_shndx] + symbol->st_value;
    const char *name = k->object + k->sections[table->sh_link].sh_offset + symbol->st_name;
    for (size_t i = 0; i < BL_COUNT(imports); i++)
        if (strcmp(name, imports[i].name) == 0) return i * sizeof(stub);
    bl_throw(BL_INTERNAL, "generated code needs the unknown symbol %s", name);
}

/* Replaces `count` bits of the word at `place`, from bit `first` up. */
static void patch(char *place, uint32_t first, uint32_t count, uint64_t value) {
    uint32_t word = 0, field = (uint32_t)(((uint64_t)1 << count) - 1) << first;
    memcpy(&word, place, sizeof word);
    word = (word & ~field) | ((uint32_t)value << first & field);
    memcpy(place, &word, sizeof word);
}

/* The two processors' relocations have distinct numbers. None of these depends on where the image lies. */
static void apply(char *bytes, uint32_t type, uint64_t at, uint64_t target) {
    char *place = bytes + at;
    uint64_t pages = (target >> 12) - (at >> 12), low = target & 0xfff;
    switch (type) {
    case R_X86_64_PC32:
    case R_X86_64_PLT32:
    case R_AARCH64_PREL32: patch(place, 0, 32, target - at); break;
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26: patch(place, 0, 26, (target - at) >> 2); break;
    case R_AARCH64_ADR_PREL_PG_HI21:
        patch(place, 29, 2, pages);
        patch(place, 5, 19, pages >> 2);
        break;
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC: patch(place, 10, 12, low); break;
    case R_AARCH64_LDST16_ABS_LO12_NC: patch(place, 10, 12, low >> 1); break;
    case R_AARCH64_LDST32_ABS_LO12_NC: patch(place, 10, 12, low >> 2); break;
    case R_AARCH64_LDST64_ABS_LO12_NC: patch(place, 10, 12, low >> 3); break;
    case R_AARCH64_LDST128_ABS_LO12_NC: patch(place, 10, 12, low >> 4); break;
    default: bl_throw(BL_INTERNAL, "generated code needs a relocation of type %u", type);
    }
}

static void relocate(const linker *k, const Elf64_Shdr *section) {
    const Elf64_Rela *entries = (const Elf64_Rela *)(k->object + section->sh_offset);
    for (size_t i = 0; i < section->sh_size / sizeof *entries; i++) {
        uint64_t target = symbol_offset(k, &k->sections[section->sh_link], ELF64_R_SYM(entries[i].r_info));
        apply(k->image.bytes, ELF64_R_TYPE(entries[i].r_info),
              k->starts[section->sh_info] + entries[i].r_offset, target + entries[i].r_addend);
    }
}

static void find_entry(linker *k, const Elf64_Shdr *table) {
    const Elf64_Sym *symbols = (const Elf64_Sym *)(k->object + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        if (ELF64_ST_TYPE(symbols[i].st_info) != STT_FUNC || symbols[i].st_shndx == SHN_UNDEF) continue;
        k->image.entry = symbol_offset(k, table, i);
        k->image.code_size = symbols[i].st_size;
    }
}

bl_linked bl_link(const char *object, bl_arena *arena) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)object;
    linker k = {.object = object,
                .sections = (const Elf64_Shdr *)(object + header->e_shoff),
                .starts = BL_NEW(arena, uint32_t, header->e_shnum)};
    lay_out(&k, header->e_shnum, arena);
    for (const Elf64_Shdr *section = k.sections; section < k.sections + header->e_shnum; section++) {
        if (section->sh_type == SHT_RELA && k.starts[section->sh_info]) relocate(&k, section);
        if (section->sh_type == SHT_SYMTAB) find_entry(&k, section);
    }
    return k.image;
}
