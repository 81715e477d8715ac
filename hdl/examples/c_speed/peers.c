/* The same work as the generated functions, in the loops that one would write by hand. */
#include <stdint.h>

int product_peer(const float *restrict a, const float *restrict b, float *restrict c)
{
    for (int i = 0; i < SIDE; i++) {
        for (int j = 0; j < SIDE; j++) {
            float sum = 0;
            for (int k = 0; k < SIDE; k++) {
                sum += a[i * SIDE + k] * b[k * SIDE + j];
            }
            c[i * SIDE + j] = sum;
        }
    }
    return 0;
}

int rows_peer(const float *restrict a, const float *restrict b, float *restrict c)
{
    for (int i = 0; i < SIDE; i++) {
        for (int j = 0; j < SIDE; j++) {
            c[i * SIDE + j] = 0;
        }
        for (int k = 0; k < SIDE; k++) {
            for (int j = 0; j < SIDE; j++) {
                c[i * SIDE + j] += a[i * SIDE + k] * b[k * SIDE + j];
            }
        }
    }
    return 0;
}

int fir_peer(const int16_t *restrict x, const int16_t *restrict h, int64_t *restrict y)
{
    for (int i = 0; i < LENGTH - TAPS + 1; i++) {
        int64_t sum = 0;
        for (int k = 0; k < TAPS; k++) {
            sum += x[i + k] * h[TAPS - 1 - k];
        }
        y[i] = sum;
    }
    return 0;
}

int padded_peer(const float *restrict x, const float *restrict h, float *restrict y)
{
    for (int i = 0; i < LENGTH + TAPS - 1; i++) {
        const int first = i < TAPS - 1 ? TAPS - 1 - i : 0;
        const int stop = i < LENGTH ? TAPS : LENGTH + TAPS - 1 - i;
        float sum = 0;
        for (int k = first; k < stop; k++) {
            sum += x[i + k - (TAPS - 1)] * h[TAPS - 1 - k];
        }
        y[i] = sum;
    }
    return 0;
}

int chain_peer(const float *restrict a, const float *restrict b, float *restrict c)
{
    for (int i = 0; i < LENGTH; i++) {
        c[i] = (a[i] + b[i]) * b[i] - 2.0f * a[i];
    }
    return 0;
}
