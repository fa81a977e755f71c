#include "unit.h"

#include "lab/fault.h"

enum {
    PAYLOAD_AT = 54,
    PAYLOAD = 6,
    FRAME = 66
};

/* A RoCEv2 send of six bytes and two of padding, to the queue pair `qp`. */
static void make_frame(uint8_t frame[FRAME], uint8_t qp)
{
    const uint8_t model[FRAME] = {
        [12] = 0x08, [14] = 0x45, [17] = FRAME - 14, [23] = 17, [36] = 0x12,
        [37] = 0xb7, [42] = 0x04, [43] = 0x20,       [49] = qp};
    memcpy(frame, model, FRAME);
}

TEST(corruption_flips_one_bit_of_the_payload_and_spares_management)
{
    struct faults faults = {0};
    assert_true(faults_add(&faults, "corrupt", 2, &(struct error){0}));
    uint8_t frame[FRAME], clean[FRAME];
    for (int i = 0; i < 200; i++) {
        make_frame(frame, 17);
        make_frame(clean, 17);
        assert_true(faults_apply(&faults, 1, 2, frame, FRAME));
        int flipped = 0;
        for (int at = PAYLOAD_AT; at < PAYLOAD_AT + PAYLOAD; at++)
            flipped += __builtin_popcount(frame[at]);
        assert_int_equal(flipped, 1);
        assert_memory_equal(frame, clean, PAYLOAD_AT);
    }
    make_frame(frame, 1);
    make_frame(clean, 1);
    assert_true(faults_apply(&faults, 1, 2, frame, FRAME));
    assert_memory_equal(frame, clean, FRAME);
}

TEST(a_fault_keeps_to_its_direction)
{
    struct faults faults = {0};
    uint8_t frame[FRAME] = {0};
    assert_true(faults_add(&faults, "cut,from=lab2,to=lab3", 3, &(struct error){0}));
    assert_false(faults_apply(&faults, 2, 3, frame, FRAME));
    assert_true(faults_apply(&faults, 3, 2, frame, FRAME));
    assert_true(faults_apply(&faults, 2, 1, frame, FRAME));
}

TEST(mistyped_faults_are_refused)
{
    const char *const texts[] = {"", "corupt", "corrupt=5", "cut=1%", "cut,from=lab3", "cut,lab1"};
    for (size_t i = 0; i < LENGTH(texts); i++)
        assert_false(faults_add(&(struct faults){0}, texts[i], 2, &(struct error){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(corruption_flips_one_bit_of_the_payload_and_spares_management),
        cmocka_unit_test(a_fault_keeps_to_its_direction),
        cmocka_unit_test(mistyped_faults_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
