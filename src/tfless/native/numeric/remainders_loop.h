/* The loop of remainders.h, on vectors as wide as LANES floats. */

TARGET static int REDUCE(const int64_t *given, int64_t *out, size_t count, uint64_t divisor) {
    typedef uint64_t Words __attribute__((vector_size(4 * LANES), aligned(8), may_alias));
    typedef double Doubles __attribute__((vector_size(4 * LANES)));
    const Doubles shift = (Doubles){0} + 0x3p51; /* added to this, a number is rounded into the low bits */
    const double whole = divisor, reciprocal = 1 / whole;
    Words spread = {0};
    for (size_t i = 0; i < count; i += LANES / 2) {
        Words x = *(const Words *)(given + i);
        spread |= x + (UINT64_C(1) << EXACT_BITS);
        Doubles value = (Doubles)(x + (Words)shift) - shift, quotient = value * reciprocal + shift - shift;
        Words rest = (Words)(value - quotient * whole + shift) - (Words)shift;
        *(Words *)(out + i) = rest + (-(rest >> 63) & divisor);
    }
    for (int lane = 0; lane < LANES / 2; lane++)
        if (spread[lane] >> (EXACT_BITS + 1)) return 0;
    return 1;
}

#undef REDUCE
#undef TARGET
#undef LANES
