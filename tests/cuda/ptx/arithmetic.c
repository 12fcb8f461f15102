/* Makes a handler and a form of each row of arithmetic.def. */
#include "driver/memory.h"
#include "vectors.h"

#define WIDTH(T) ((T)(8 * sizeof(T)))
#define IS_SIGNED(T) ((T)(-1) < (T)1)

/* A shift by the width or more shifts everything out. */
#define AMOUNT(T) (AS(T, b) & (WIDTH(T) - 1))
#define SHIFTED_OUT(T) (AS(T, b) != AMOUNT(T))

/* A single-precision NaN keeps no sign or payload. */
#define RESULT_f64(x) (x)
#define RESULT_f32(x) ((x) == (x) ? (x) : (f32v)(u32v)0x7fffffff)
#define FROM_NAN(T, F) (sizeof(T) == 4 && sizeof(F) == 4 ? 0 : (T)(1ull << (WIDTH(T) - 1)))

static s32 signed_field(s32 a, u32 position, u32 length) {
    if (length == 0) return 0;
    if (position > 31) return a >> 31;
    if (position + length > 32) length = 32 - position;
    return (s32)((u32)a << (32 - position - length)) >> (32 - length);
}

#define OP(name, D, sources, read, value) OTHER(name, "=" #D sources, read; SET(D, 0, on, value))
#define OP1(name, D, A, value) OP(name, D, " " #A, A##v a = REGISTER(A, 1), value)
#define OP2(name, D, A, B, value) \
    OP(name, D, " " #A " " #B, A##v a = REGISTER(A, 1); B##v b = REGISTER(B, 2), value)
#define OP3(name, D, A, B, C, value) \
    OP(name, D, " " #A " " #B " " #C, A##v a = REGISTER(A, 1); B##v b = REGISTER(B, 2); \
       C##v c = REGISTER(C, 3), value)

#define EACH(name, D, sources, read, value) \
    OTHER( \
        name, "=" #D sources, _Alignas(64) D results[LANES]; for (int l = 0; l < LANES; l++) { \
            read; \
            results[l] = (D)(value); \
        } SET(D, 0, on, *(D##v *)results))
#define EACH1(name, D, A, value) EACH(name, D, " " #A, A a = ITEMS(A, 1)[l], value)
#define EACH2(name, D, A, B, value) \
    EACH(name, D, " " #A " " #B, A a = ITEMS(A, 1)[l]; B b = ITEMS(B, 2)[l], value)

#define SELECT(T) \
    OTHER(selp_##T, "=" #T " " #T " " #T " pred", \
          SET(T, 0, on, IN(T, PREDICATE(3)) ? REGISTER(T, 1) : REGISTER(T, 2)))

#define LOGIC(name, operands, value) OTHER(name, operands, SET_PREDICATE(0, on, value))
#define COMPARE(name, T, more, value) \
    OTHER(name, "=pred " #T " " #T more, T##v a = REGISTER(T, 1); T##v b = REGISTER(T, 2); \
          SET_PREDICATE(0, on, value))
#define TEST(name, T, test) \
    COMPARE(setp_##name##_##T, T, "", WHERE(test)) \
    COMPARE(setp_##name##_and_##T, T, " pred", WHERE(test) & PREDICATE(3)) \
    COMPARE(setp_##name##_or_##T, T, " pred", WHERE(test) | PREDICATE(3))

#define OTHER(name, operands, ...) \
    HANDLER(name) { \
        uint32_t on = GUARDED; \
        { \
            __VA_ARGS__; \
        } \
        NEXT; \
    }
#include "arithmetic.def"
#undef OTHER

#define OTHER(name, operands, ...) {#name, operands, name},
const form FOR_THIS_SET(arithmetic, INSTRUCTION_SET)[] = {
#include "arithmetic.def"
    {0}};
