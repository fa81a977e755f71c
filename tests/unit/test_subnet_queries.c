/* What ibsim does not have: speeds above EDR, counters of 64 bits, and nodes that do not answer.
 * The answers are made with libibmad's own fields. */
#include "unit.h"

#include "base/clock.h"
#include "diagnosis/switch_errors.h"
#include "subnet/port_info.h"
#include "subnet/switch_queries.h"

static struct phrase mode_of(int mask, int second_mask, int width, int extended,
                             uint8_t second_speeds)
{
    struct mad_library library;
    ibnd_port_t found = {0};
    struct subnet_port port = {0};
    assert_true(mad_library_load(&library, &(struct error){0}));
    mad_set_field(found.info, 0, IB_PORT_STATE_F, LINK_ACTIVE);
    mad_set_field(found.info, 0, IB_PORT_CAPMASK_F, (uint32_t)mask);
    mad_set_field(found.info, 0, IB_PORT_CAPMASK2_F, (uint32_t)second_mask);
    mad_set_field(found.info, 0, IB_PORT_LINK_WIDTH_ACTIVE_F, (uint32_t)width);
    mad_set_field(found.info, 0, IB_PORT_LINK_SPEED_ACTIVE_F, 4);
    mad_set_field(found.info, 0, IB_PORT_LINK_SPEED_EXT_ACTIVE_F, (uint32_t)extended);
    found.info[56] = second_speeds;
    port_info_read(&library, &found, &found, &port);
    return link_mode_show(port.mode);
}

TEST(extended_speeds_count_only_with_their_capability)
{
    assert_string_equal(mode_of(0, 0, 2, 8, 0).text, "4xQDR");
    assert_string_equal(mode_of(0x4000, 0, 16, 4, 0).text, "2xHDR");
    assert_string_equal(mode_of(0x4000, 0, 2, 8, 0x20).text, "4xNDR");
    assert_string_equal(mode_of(0xc000, 0x800, 1, 8, 0x20).text, "1xXDR");
}

/* The handle of the port that asks. */
struct made_up_switch {
    bool is_silent, has_wide_counters;
    int queries;
};

static uint8_t *answer(void *data, ib_portid_t *to, int port, unsigned timeout, unsigned attribute,
                       const struct ibmad_port *handle)
{
    (void)to, (void)port, (void)timeout;
    struct made_up_switch *node = (struct made_up_switch *)handle;
    node->queries++;
    memset(data, 0, IB_PC_DATA_SZ);
    if (attribute == CLASS_PORT_INFO)
        mad_set_field(data, 0, IB_CPI_CAPMASK2_F, node->has_wide_counters ? 2 : 0);
    if (attribute == IB_GSI_PORT_COUNTERS)
        mad_set_field(data, 0, IB_PC_ERR_SYM_F, 65535);
    if (attribute == IB_GSI_PORT_COUNTERS_EXT)
        mad_set_field64(data, 0, IB_PC_EXT_ERR_SYM_F, 70000);
    return node->is_silent ? NULL : data;
}

/* Returns those of the last port. */
static struct port_counters read_ports(struct made_up_switch *node, int ports)
{
    struct mad_library library;
    struct switch_queries queries;
    struct port_counters counters = {0};
    assert_true(mad_library_load(&library, &(struct error){0}));
    library.pma_query_via = answer;
    struct local_port from = {&library, .handle = (struct ibmad_port *)node};
    switch_queries_init(&queries, &from, INT64_MAX);
    for (int port = 1; port <= ports; port++)
        counters = switch_queries_counters(&queries, 7, port, false);
    switch_queries_clear(&queries);
    return counters;
}

TEST(a_stuck_counter_is_read_in_64_bits_where_the_node_has_that)
{
    struct port_counters narrow = read_ports(&(struct made_up_switch){0}, 1),
                         wide = read_ports(&(struct made_up_switch){.has_wide_counters = true}, 1);
    assert_true(port_counter_is_stuck(&narrow, PORT_SYMBOL_ERRORS));
    assert_false(port_counter_is_stuck(&wide, PORT_SYMBOL_ERRORS));
    assert_int_equal(wide.values[PORT_SYMBOL_ERRORS], 70000);
}

TEST(a_silent_node_is_soon_left_alone)
{
    struct made_up_switch node = {.is_silent = true};
    assert_false(read_ports(&node, 64).was_read);
    assert_in_range(node.queries, 2, 3);
}

TEST(a_node_gets_a_query_a_millisecond_at_most)
{
    struct made_up_switch node = {0};
    int64_t start = clock_now();
    read_ports(&node, 10);
    assert_true(clock_now() - start >= (node.queries - 1) * MILLISECOND);
}

static int64_t counted_between(struct port_counters before, struct port_counters after)
{
    struct subnet_port port = {.counters = before};
    struct subnet subnet = {.ports = &port, .port_count = 1};
    struct subnet_map map = {.subnet = &subnet};
    struct switch_errors errors;
    switch_errors_init(&errors, &map);
    port.counters = after;
    switch_errors_update(&errors, "case");
    int64_t moved = errors.ports->moved[PORT_SYMBOL_ERRORS];
    switch_errors_clear(&errors);
    return moved;
}

TEST(a_counter_that_passes_its_narrow_maximum_goes_on_counting)
{
    const struct port_counters narrow = {true, .values = {65000}},
                               wide = {true, true, .values = {70000}},
                               later = {true, true, .values = {70009}};
    assert_int_equal(counted_between(narrow, wide), 5000);
    assert_int_equal(counted_between(wide, later), 9);
    assert_int_equal(counted_between(wide, (struct port_counters){true, .values = {65535}}), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extended_speeds_count_only_with_their_capability),
        cmocka_unit_test(a_stuck_counter_is_read_in_64_bits_where_the_node_has_that),
        cmocka_unit_test(a_silent_node_is_soon_left_alone),
        cmocka_unit_test(a_node_gets_a_query_a_millisecond_at_most),
        cmocka_unit_test(a_counter_that_passes_its_narrow_maximum_goes_on_counting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
