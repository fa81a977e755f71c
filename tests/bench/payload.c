/* Filling and checking 64 KiB, beside memcpy() and memcmp() of a prepared buffer. Prints a line for
 * each sample: the figure, then ours and the peer's in GB/s. */
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "traffic/pattern.h"
#include "traffic/pattern_loops.h"

enum {
    SIZE = 64 * 1024,
    TURNS = 20000,
    SAMPLES = 15
};

static _Alignas(4096) uint8_t prepared[SIZE], data[SIZE];
static const struct message message = {7, 1, SIZE};

static bool fill(void)
{
    pattern_fill(&message, data, 0, SIZE);
    return true;
}

static bool copy(void)
{
    return memcpy(data, prepared, SIZE) == data;
}

static bool check(void)
{
    static struct error error;
    return pattern_check(&message, data, 0, SIZE, &error);
}

static bool compare(void)
{
    return memcmp(data, prepared, SIZE) == 0;
}

static double rate(bool (*const volatile work)(void))
{
    int64_t since = clock_now();
    for (int turn = 0; turn < TURNS; turn++)
        if (!work())
            abort();
    return (double)SIZE * TURNS / (double)(clock_now() - since);
}

int main(void)
{
    pattern_fill(&message, prepared, 0, SIZE);
    const char *unit = pattern_loops_get(0)->name;
    for (int sample = 0; sample < SAMPLES; sample++) {
        double ours = rate(fill);
        printf("fill-%s %.1f %.1f\n", unit, ours, rate(copy));
        ours = rate(check);
        printf("check-%s %.1f %.1f\n", unit, ours, rate(compare));
    }
    return 0;
}
