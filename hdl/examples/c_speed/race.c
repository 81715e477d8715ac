/* Times the functions MODEL and PEER in turns, on arrays of INPUT and OUTPUT, and prints the best
 * time of each in microseconds. */
#define _POSIX_C_SOURCE 199309L
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

typedef int Function(const INPUT *, const INPUT *, OUTPUT *);
Function MODEL, PEER;

enum { COUNT = SIDE * SIDE + LENGTH + TAPS };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e6 * (double)time.tv_sec + 1e-3 * (double)time.tv_nsec;
}

int main(void)
{
    static INPUT a[COUNT], b[COUNT];
    static OUTPUT result[COUNT], expected[COUNT];
    for (int i = 0; i < COUNT; i++) {
        a[i] = (INPUT)(i % 23 - 11);
        b[i] = (INPUT)(i % 17 - 8);
    }
    PEER(a, b, expected);
    MODEL(a, b, result);
    if (memcmp(result, expected, sizeof result) != 0) {
        fputs("the results differ\n", stderr);
        return 1;
    }
    Function *const functions[2] = {MODEL, PEER};
    double best[2] = {1e9, 1e9};
    for (const double end = now() + 3e5; now() < end;) {
        for (int side = 0; side < 2; side++) {
            const double start = now();
            functions[side](a, b, result);
            const double time = now() - start;
            best[side] = time < best[side] ? time : best[side];
        }
    }
    printf("%f %f\n", best[0], best[1]);
    return 0;
}
