/* The instructions that the stand-in knows. */
#pragma once

#include "module.h"

/* `name` is the mnemonic with underscores for dots; what follows two only tells forms apart.
 * `operands` lists them, with spaces between:
 *     b32, =f64, pred    a source, or after = a destination, of that type
 *     byte               an immediate up to 255
 *     { and }            a vector
 *     global, local, param, label    an address in that space; a branch's target
 *     special, variable  a special register; the name of a local variable */
typedef struct form {
    const char *name, *operands;
    handler *run;
} form;

/* Tables that end with a null name. The first two are compiled once for each instruction set. */
extern const form arithmetic_portable[], arithmetic_avx2[], arithmetic_avx512[];
extern const form accesses_portable[], accesses_avx2[], accesses_avx512[];
extern const form control_forms[];

/* The next form of that mnemonic after `previous`, which is NULL at first. */
const form *find_form(const char *mnemonic, size_t length, const form *previous);

/* What a label becomes: lanes that wait there join those that arrive. */
extern const form label_form;
