#include "traffic/words.h"

#include <endian.h>
#include <string.h>

static void portable_fill(uint8_t *data, size_t words, uint64_t first)
{
    for (size_t i = 0; i < words; i++, first += WORD_STEP)
        memcpy(data + i * sizeof(first), &(uint64_t){htole64(first)}, sizeof(first));
}

static bool portable_match(const uint8_t *data, size_t words, uint64_t first)
{
    uint64_t difference = 0, stored;
    for (size_t i = 0; i < words; i++, first += WORD_STEP) {
        memcpy(&stored, data + i * sizeof(stored), sizeof(stored));
        difference |= le64toh(stored) ^ first;
    }
    return difference == 0;
}

#if defined(__x86_64__)
#define VECTOR_BYTES 64
#define VECTOR_TARGET __attribute__((target("avx512f")))
#define NAMED(name) avx512_##name
#include "traffic/words_vector.h"

#define VECTOR_BYTES 32
#define VECTOR_TARGET __attribute__((target("avx2")))
#define NAMED(name) avx2_##name
#include "traffic/words_vector.h"

#elif defined(__AARCH64EL__)
#define VECTOR_BYTES 16
#define VECTOR_TARGET
#define NAMED(name) neon_##name
#include "traffic/words_vector.h"
#endif

const struct word_loops *words_loops(size_t index)
{
    static const struct word_loops loops[] = {
#if defined(__x86_64__)
        {"AVX-512", avx512_fill, avx512_match},
        {"AVX2", avx2_fill, avx2_match},
#elif defined(__AARCH64EL__)
        {"NEON", neon_fill, neon_match},
#endif
        {"portable", portable_fill, portable_match},
    };
#if defined(__x86_64__)
    index += __builtin_cpu_supports("avx512f") ? 0 : __builtin_cpu_supports("avx2") ? 1 : 2;
#endif
    return index < sizeof(loops) / sizeof(*loops) ? &loops[index] : NULL;
}
