#include "unit.h"

#include "diagnosis/doctor_rules.h"
#include "facts.h"

static void note(void *context, enum severity severity, const struct endpoint *where,
                 const struct error *finding)
{
    error_append(context, "%s%s %s;", severity == SEVERITY_NOTE ? "note " : "", where->host->name,
                 cause_name(finding->cause));
}

/* Frees the hosts. */
static void expect_findings(struct host hosts[ENDS], const char *findings)
{
    struct error told = {0};
    const struct doctor_rules doctor_rules = {note, &told};
    const struct endpoint ends[ENDS] = {{&hosts[0], hosts[0].ports}, {&hosts[1], hosts[1].ports}};
    for (int end = 0; end < ENDS; end++)
        doctor_rules_endpoint(&doctor_rules, &ends[end], true);
    doctor_rules_pair(&doctor_rules, ends);
    assert_string_equal(told.message, findings);
    host_clear(&hosts[0]);
    host_clear(&hosts[1]);
}

#define HOSTS(server, client) \
    { \
        facts_host("a", server), facts_host("b", client) \
    }

static void keep_gids_of(struct port *port, enum gid_type type)
{
    size_t kept = 0;
    for (size_t i = 0; i < port->gid_count; i++)
        if (port->gids[i].type == type)
            port->gids[kept++] = port->gids[i];
    port->gid_count = kept;
}

TEST(rocev1_against_rocev2_is_a_mismatch)
{
    for (enum gid_type type = GID_ROCE_V1; type <= GID_ROCE_V2; type++) {
        struct host hosts[] = HOSTS("x=10.0.0.1/24", "x=10.0.0.2/24");
        keep_gids_of(hosts[0].ports, GID_ROCE_V1);
        keep_gids_of(hosts[1].ports, type);
        expect_findings(hosts, type == GID_ROCE_V1 ? "" : "b gid-mismatch;");
    }
}

TEST(infiniband_needs_a_shared_partition_but_no_ip_address)
{
    struct host hosts[] = HOSTS("x=ib", "x=ib");
    hosts[1].ports[0].pkeys[0].value = 0x8012;
    expect_findings(hosts, "note a no-ip-address;note b no-ip-address;b pkey-mismatch;");
}

TEST(what_is_wrong_with_one_end_is_told_once)
{
    expect_findings((struct host[])HOSTS("x=10.0.0.1/24", "x=down"), "b port-down;");
    expect_findings((struct host[])HOSTS("x=", "x=10.0.0.2/24"), "a bad-gid;");
    struct host hosts[] = HOSTS("x=10.0.0.1/24", "x=10.0.0.2/24");
    snprintf(hosts[0].ports->node_guid, sizeof(hosts[0].ports->node_guid), "0000:0000:0000:0000");
    expect_findings(hosts, "a cm-failed;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rocev1_against_rocev2_is_a_mismatch),
        cmocka_unit_test(infiniband_needs_a_shared_partition_but_no_ip_address),
        cmocka_unit_test(what_is_wrong_with_one_end_is_told_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
