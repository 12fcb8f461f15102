#pragma once

/* The IR text of ir/math.c. Parsed, it is the `math` module of bl_pass_expand. */
extern const char bl_math_ir[];
