#include "unit.h"

#include <stdio.h>

#include "traffic/pattern.h"

enum {
    SIZE = 43
};

static struct message message_of(uint32_t seed, int sender, uint32_t connection, int64_t sequence)
{
    return (struct message){pattern_stream(seed, sender, connection), sequence, SIZE};
}

TEST(any_flipped_bit_is_found_at_its_offset)
{
    struct message message = message_of(7, 0, 0, 0);
    struct error error;
    uint8_t data[SIZE];
    for (size_t size = 1; size <= SIZE; size++) {
        pattern_fill(&message, data, 0, size);
        assert_true(pattern_check(&message, data, 0, size, &error));
        for (size_t bit = 0; bit < 8 * size; bit++) {
            char place[32];
            snprintf(place, sizeof(place), "at offset %zu ", bit / 8);
            data[bit / 8] ^= (uint8_t)(1 << bit % 8);
            assert_false(pattern_check(&message, data, 0, size, &error));
            assert_int_equal(error.cause, CAUSE_DATA_CORRUPTION);
            assert_contains(error.message, place);
            data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        }
    }
}

TEST(a_part_is_filled_as_it_is_in_the_whole)
{
    struct message message = message_of(7, 1, 3, 9);
    uint8_t whole[SIZE];
    pattern_fill(&message, whole, 0, SIZE);
    for (size_t from = 0; from < SIZE; from++) {
        uint8_t part[SIZE] = {0};
        pattern_fill(&message, part, from, SIZE);
        assert_memory_equal(part + from, whole + from, SIZE - from);
    }
}

TEST(data_of_another_seed_sender_connection_or_sequence_fails)
{
    const struct message others[] = {message_of(8, 0, 0, 5), message_of(7, 1, 0, 5),
                                     message_of(7, 0, 1, 5), message_of(7, 0, 0, 3)};
    struct message expected = message_of(7, 0, 0, 5);
    struct error error;
    uint8_t data[SIZE];
    for (size_t i = 0; i < LENGTH(others); i++) {
        pattern_fill(&others[i], data, 0, SIZE);
        assert_false(pattern_check(&expected, data, 0, SIZE, &error));
    }
    assert_contains(error.message, "that of message 4");
}

TEST(shifted_data_fails)
{
    struct message message = message_of(7, 0, 0, 0);
    struct error error;
    uint8_t data[2 * SIZE];
    pattern_fill(&message, data, 0, sizeof(data));
    for (size_t shift = 1; shift < SIZE; shift++)
        assert_false(pattern_check(&message, data + shift, 0, SIZE, &error));
}

TEST(a_spoiled_buffer_fails_even_for_one_byte)
{
    for (int64_t sequence = 0; sequence < 512; sequence++) {
        struct message message = message_of(7, 0, 0, sequence);
        uint8_t byte;
        pattern_spoil(&message, &byte);
        assert_false(pattern_check(&message, &byte, 0, 1, &(struct error){0}));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_flipped_bit_is_found_at_its_offset),
        cmocka_unit_test(a_part_is_filled_as_it_is_in_the_whole),
        cmocka_unit_test(data_of_another_seed_sender_connection_or_sequence_fails),
        cmocka_unit_test(shifted_data_fails),
        cmocka_unit_test(a_spoiled_buffer_fails_even_for_one_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
