/* The Fourier transform by Stockham's method, for any length. Each lane of a vector is another row. */

#pragma once

#include "operands.h"

typedef struct {
    Floats real, imaginary;
} Complex;

typedef struct {
    const float *cosines, *sines;
} Roots;

INLINE Complex rotated(Complex x, Roots roots, Index turn) {
    const float cosine = roots.cosines[turn], sine = roots.sines[turn];
    return (Complex){x.real * cosine - x.imaginary * sine, x.real * sine + x.imaginary * cosine};
}

INLINE Complex plus(Complex a, Complex b) { return (Complex){a.real + b.real, a.imaginary + b.imaginary}; }
INLINE Complex minus(Complex a, Complex b) { return (Complex){a.real - b.real, a.imaginary - b.imaginary}; }
INLINE Complex times_minus_i(Complex x) { return (Complex){x.imaginary, -x.real}; }

/* Splits each of `count` interleaved transforms into `radix` shorter ones. */
static void split_transforms(
    const Complex *x, Complex *y, Roots roots, Index length, Index count, Index radix
) {
    const Index gap = length / radix;
    for (Index turn = 0; turn < gap; turn += count)
        for (Index q = 0; q < count; q++) {
            const Complex *in = x + turn + q;
            Complex *out = y + turn * radix + q;
            if (radix == 4) {
                Complex even_sum = plus(in[0], in[2 * gap]), even_difference = minus(in[0], in[2 * gap]);
                Complex odd_sum = plus(in[gap], in[3 * gap]);
                Complex odd_difference = times_minus_i(minus(in[gap], in[3 * gap]));
                out[0] = plus(even_sum, odd_sum);
                out[count] = rotated(plus(even_difference, odd_difference), roots, turn);
                out[2 * count] = rotated(minus(even_sum, odd_sum), roots, 2 * turn);
                out[3 * count] = rotated(minus(even_difference, odd_difference), roots, 3 * turn);
            } else if (radix == 2) {
                out[0] = plus(in[0], in[gap]);
                out[count] = rotated(minus(in[0], in[gap]), roots, turn);
            } else {
                for (Index k = 0; k < radix; k++) {
                    Complex sum = in[0];
                    for (Index j = 1, power = k; j < radix; j++) {
                        sum = plus(sum, rotated(in[j * gap], roots, power * gap));
                        power += power + k < radix ? k : k - radix;
                    }
                    out[k * count] = rotated(sum, roots, k * turn);
                }
            }
        }
}

INLINE Index next_radix(Index length) {
    if (length % 4 == 0) return 4;
    Index factor = 2;
    while (length % factor) factor++;
    return factor;
}

/* Writes one part of some complex numbers, each lane to its own row. Gives their sum times 0. */
static Floats write_rows(float *y, Index rows, Index bins, const float *parts) {
    Floats zeros = {0};
    for (Index bin = 0; bin < bins; bin += LANES) {
        Floats square[LANES];
        UNROLL EACH_LANE {
            square[lane] = AT(parts + least(bin + lane, bins - 1) * 2 * LANES);
            zeros += square[lane] * 0;
        }
        transpose(square);
        UNROLL EACH_LANE if (lane < rows) store(y + lane * bins + bin, bins - bin, square[lane]);
    }
    return zeros;
}

/* Which results an infinity turns to NaN depends on the method, so such rows are declined. */
static void fourier_task(void *context, size_t phase, size_t number, int thread) {
    Call *call = context;
    const Fourier *step = call->step->details;
    const Index length = step->length, row = number * LANES, rows = least(LANES, step->rows - row);
    const float *real = address(call, step->real), *imaginary = address(call, step->imaginary);
    const float *cosines = address(call, step->roots);
    Complex *x = scratch_of(call, thread), *spare = x + length;

    read_transposed((float *)x, 2 * LANES, real + row * length, length, length, rows);
    if (imaginary)
        read_transposed((float *)x + LANES, 2 * LANES, imaginary + row * length, length, length, rows);
    else
        for (Index i = 0; i < length; i++) x[i].imaginary = (Floats){0};
    for (Index count = 1; count < length;) {
        Index radix = next_radix(length / count);
        split_transforms(x, spare, (Roots){cosines, cosines + length}, length, count, radix);
        Complex *written = spare;
        spare = x;
        x = written;
        count *= radix;
    }
    float *y = (float *)address(call, step->y) + row * step->bins;
    Floats zeros = write_rows(y, rows, step->bins, (float *)x);
    zeros += write_rows(y + step->rows * step->bins, rows, step->bins, (float *)x + LANES);
    if (any(zeros != 0)) call->outcome = DECLINED;
}

static void run_fourier(Call *call) { run_tasks(call, fourier_task); }
