/* Finds forms by mnemonic, among those compiled for the best instruction set that this processor has. */
#include "forms.h"

#include <string.h>

enum { SLOTS = 2048 };

static const form *slots[SLOTS];
static bool indexed;

static char plain(char c) { return c == '.' ? '_' : c; }

static size_t name_length(const form *f) {
    const char *rest = strstr(f->name, "__");
    return rest ? (size_t)(rest - f->name) : strlen(f->name);
}

static uint32_t first_slot(const char *name, size_t length) {
    uint32_t hash = 0;
    for (size_t k = 0; k < length; k++) hash = (hash + (uint8_t)plain(name[k])) * 0x9e3779b1u;
    return (hash >> 16) % SLOTS;
}

static void index_table(const form *table) {
    for (const form *f = table; f->name; f++) {
        uint32_t slot = first_slot(f->name, name_length(f));
        while (slots[slot]) slot = (slot + 1) % SLOTS;
        slots[slot] = f;
    }
}

static void index_forms(void) {
    const form *arithmetic = arithmetic_portable, *accesses = accesses_portable;
#ifdef HAS_X86_FORMS
    if (__builtin_cpu_supports("x86-64-v3")) arithmetic = arithmetic_avx2, accesses = accesses_avx2;
    if (__builtin_cpu_supports("x86-64-v4")) arithmetic = arithmetic_avx512, accesses = accesses_avx512;
#endif
    index_table(arithmetic);
    index_table(accesses);
    index_table(control_forms);
    indexed = true;
}

static bool is_called(const form *f, const char *mnemonic, size_t length) {
    for (size_t k = 0; k < length; k++)
        if (plain(mnemonic[k]) != f->name[k]) return false;
    return !f->name[length] || (f->name[length] == '_' && f->name[length + 1] == '_');
}

const form *find_form(const char *mnemonic, size_t length, const form *previous) {
    if (!indexed) index_forms();
    for (uint32_t slot = first_slot(mnemonic, length); slots[slot]; slot = (slot + 1) % SLOTS) {
        if (!previous && is_called(slots[slot], mnemonic, length)) return slots[slot];
        if (previous == slots[slot]) previous = NULL;
    }
    return NULL;
}
