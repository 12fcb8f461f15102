/* The link step's work: every call of an entry point gets its derivative. */
#pragma once

#include "cc/host/module.h"

/* Leaves in the program's module only the stubs that its objects call, and what those need. */
void cc_derive_all(LLVMModuleRef program);
