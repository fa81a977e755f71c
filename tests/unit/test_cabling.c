/* What the simulated fleet does not have: LLDP on a bond's members, and switches that tell their
 * GUIDs and ports. */
#include "unit.h"

#include "diagnosis/cabling.h"
#include "plan/cabling_file.h"

/* The findings' kinds and rows, and then how many cables are as planned. */
static struct error check(const struct topology *topology, const char *rows)
{
    static const char *const kinds[] = {"missing", "extra", "elsewhere"};
    char *text = xasprintf("side_a_device,side_a_name,side_b_device,side_b_name\n%s", rows);
    struct cable_plan plan = {0};
    struct input_errors errors = {0};
    struct cabling cabling;
    struct error found = {0};
    const bool none[8] = {0};
    cabling_file_read(&plan, text, strlen(text), &errors);
    assert_int_equal(errors.count, 0);
    cabling_check(&cabling, &plan, topology, (struct cabling_scope){none, none, false});
    for (size_t i = 0; i < cabling.finding_count; i++) {
        error_append(&found, "%s", kinds[cabling.findings[i].kind]);
        for (size_t k = 0; k < cabling.findings[i].planned_count; k++)
            error_append(&found, " %d", plan.cables[cabling.findings[i].planned[k]].row);
        error_append(&found, "; ");
    }
    error_append(&found, "%zu", cabling_count(&cabling, CABLE_AS_PLANNED));
    cabling_clear(&cabling);
    cable_plan_clear(&plan);
    free(text);
    return found;
}

TEST(a_bonds_members_are_compared_one_by_one)
{
    struct bond_member members[] = {
        {"ens1", .up = true, .switch_port = {"leaf1.dc", .port = "Ethernet1/1"}},
        {"ens2", .up = true, .switch_port = {"leaf2.dc", .port = "Ethernet1/1"}}};
    struct port port = {"mlx5_bond_0", 1, .state = "active", .interface = "bond0",
                        .hardware.bond = {.members = members, .member_count = 2}};
    struct host host = {(char[]){"root@gpu1:7470"}, .ports = &port, .port_count = 1};
    struct endpoint endpoint = {&host, &port};
    struct topology topology;
    topology_init(&topology, &endpoint, 1, 1);
    const char *right = "gpu1,ens1,leaf1,Eth1/1\nleaf2,Eth1/1,gpu1,ens2";
    assert_string_equal(check(&topology, right).message, "2");
    assert_string_equal(check(&topology, "gpu1,ens2,leaf1,Eth1/1\ngpu1,ens1,leaf2,Eth1/1").message,
                        "elsewhere 3 2; elsewhere 2 3; 0");
    assert_string_equal(check(&topology, "gpu1,ens1,leaf1,Eth1/2").message, "elsewhere 2; 0");
    assert_string_equal(check(&topology, "gpu1,ens1,leaf1,etp1").message, "0");
    assert_string_equal(check(&topology, "gpu1,ens1,rack7-a,Eth1/1").message, "0");
    members[1].up = false;
    assert_string_equal(check(&topology, right).message, "missing 3; 1");
    topology_clear(&topology);
}

TEST(switches_that_tell_their_ports_need_no_addresses)
{
    struct fabric_switch switches[] = {
        {.name = "leaf1", .tier = 1, .links = (int[]){0, 2}, .link_count = 2},
        {.guid = "0x1070fd0300aa", .tier = 2, .links = (int[]){1, 3}, .link_count = 2}};
    struct cable cables[] = {
        {.switches = {0, 1}, .ends = {{.port = "33"}, {.port = "1"}}, .crossed = {1, 1}},
        {.switches = {0, 1}, .ends = {{.port = "34"}, {.port = "2"}}, .crossed = {1, 1}}};
    const struct topology topology = {
        .switches = switches, .cables = cables, .switch_count = 2, .cable_count = 2};
#define SPINE ",0x1070FD0300AA,"
    assert_string_equal(check(&topology, "leaf1,33" SPINE "1\nleaf1,34" SPINE "2").message, "2");
    assert_string_equal(check(&topology, "leaf1,33" SPINE "2\nleaf1,34" SPINE "1").message,
                        "elsewhere 2 3; elsewhere 3 2; 0");
    assert_string_equal(check(&topology, "leaf1,33" SPINE "1\nleaf1,34" SPINE "7").message,
                        "elsewhere 3; 1");
    assert_string_equal(check(&topology, "leaf1,33" SPINE "1").message, "extra; 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bonds_members_are_compared_one_by_one),
        cmocka_unit_test(switches_that_tell_their_ports_need_no_addresses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
