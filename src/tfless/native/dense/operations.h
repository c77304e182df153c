/* The operations of a map. A truth value is the float 0 or 1, and every integer is held in 64 bits. */

#pragma once

/* X(name, number of operands, vectors at a time, value), on vectors of floats named a, b and c.
 * Only the usual operations take several at a time, which is quicker but makes more code. See functions.h. */
#define VECTOR_OPERATIONS(X)                         \
    X(add, 2, 4, a + b)                              \
    X(subtract, 2, 4, a - b)                         \
    X(multiply, 2, 4, a * b)                         \
    X(divide, 2, 1, a / b)                           \
    X(maximum, 2, 4, maximum(a, b))                  \
    X(minimum, 2, 4, minimum(a, b))                  \
    X(less, 2, 4, truth(a < b))                      \
    X(less_equal, 2, 1, truth(a <= b))               \
    X(equal, 2, 1, truth(a == b))                    \
    X(not_equal, 2, 1, truth(a != b))                \
    X(select, 3, 4, choose(a != 0, b, c))            \
    X(negative, 1, 4, -a)                            \
    X(absolute, 1, 1, magnitude(a))                  \
    X(floor, 1, 1, round_down(a))                    \
    X(ceil, 1, 1, -round_down(-a))                   \
    X(rint, 1, 1, round_to_even(a))                  \
    X(round_float16, 1, 1, round_to_float16(a))      \
    X(round_bfloat16, 1, 1, round_to_bfloat16(a))    \
    X(sqrt, 1, 1, square_root(a))                    \
    X(hypot, 2, 1, hypotenuse(a, b))                 \
    X(exp, 1, 4, vector_exp(a))                      \
    X(expm1, 1, 4, vector_expm1(a))                  \
    X(log, 1, 4, vector_log(a))                      \
    X(log1p, 1, 1, vector_log1p(a))                  \
    X(power, 2, 1, vector_power(a, b))               \
    X(sigmoid, 1, 4, vector_sigmoid(a))              \
    X(erf, 1, 4, vector_erf(a))                      \
    X(erfc, 1, 4, vector_erfc(a))                    \
    X(inverse_erf, 2, 1, vector_inverse_erf(a, b))   \
    X(lgamma, 1, 1, vector_lgamma(a))                \
    X(digamma, 1, 1, vector_digamma(a))              \
    X(sin, 1, 1, vector_sin(a))                      \
    X(cos, 1, 1, vector_cos(a))                      \
    X(arctan2, 2, 1, vector_atan2(a, b))             \
    X(sinh, 1, 1, vector_sinh(a))                    \
    X(cosh, 1, 1, vector_cosh(a))                    \
    X(tanh, 1, 4, vector_tanh(a))                    \
    X(arcsinh, 1, 1, vector_asinh(a))                \
    X(arccosh, 1, 1, vector_acosh(a))                \
    X(arctanh, 1, 1, vector_atanh(a))

/* X(name, number of operands, the type of the result, of a, of b and c, value), on one element at a time. */
#define LANE_OPERATIONS(X)                                                       \
    X(fmod, 2, float, float, float, fmodf(a, b))                                 \
    X(add_integers, 2, Index, Index, Index, a + b)                               \
    X(subtract_integers, 2, Index, Index, Index, a - b)                          \
    X(multiply_integers, 2, Index, Index, Index, a * b)                          \
    X(divide_integers, 2, Index, Index, Index, truncate_divide(a, b))            \
    X(fmod_integers, 2, Index, Index, Index, a - truncate_divide(a, b) * b)      \
    X(floor_divide_integers, 2, Index, Index, Index, floor_divide(a, b))         \
    X(remainder_integers, 2, Index, Index, Index, a - floor_divide(a, b) * b)    \
    X(maximum_integers, 2, Index, Index, Index, a > b ? a : b)                   \
    X(minimum_integers, 2, Index, Index, Index, a < b ? a : b)                   \
    X(bitwise_and_integers, 2, Index, Index, Index, a & b)                       \
    X(bitwise_or_integers, 2, Index, Index, Index, a | b)                        \
    X(bitwise_xor_integers, 2, Index, Index, Index, a ^ b)                       \
    X(less_integers, 2, float, Index, Index, a < b)                              \
    X(less_equal_integers, 2, float, Index, Index, a <= b)                       \
    X(equal_integers, 2, float, Index, Index, a == b)                            \
    X(not_equal_integers, 2, float, Index, Index, a != b)                        \
    X(select_integers, 3, Index, float, Index, a != 0 ? b : c)                   \
    X(wrap_int32, 1, Index, Index, Index, (int32_t)a)                            \
    X(to_float, 1, float, Index, Index, (float)a)                                \
    X(to_int32, 1, Index, float, float, (int32_t)a)                              \
    X(to_int64, 1, Index, float, float, (int64_t)a)

/* X(name, number of operands). These do more than compute each element from its own operands: see map.h. */
#define OTHER_OPERATIONS(X)  \
    X(load, 0)               \
    X(store, 1)              \
    X(float_constant, 0)     \
    X(integer_constant, 0)   \
    X(position, 0)           \
    X(spread, 1)             \
    X(require_nonzero, 1)    \
    X(row_sum, 1)            \
    X(row_maximum, 1)        \
    X(row_minimum, 1)

#define ALL_OPERATIONS(X) OTHER_OPERATIONS(X) VECTOR_OPERATIONS(X) LANE_OPERATIONS(X)

#define AS_OPCODE(name, ...) OP_##name,
typedef enum { ALL_OPERATIONS(AS_OPCODE) OPERATION_COUNT } Opcode;
#undef AS_OPCODE
