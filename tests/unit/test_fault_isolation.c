/* A made-up fabric with known faults is put through each pattern, and then through fault isolation.
 */
#include "unit.h"

#include "diagnosis/fault_isolation.h"
#include "facts.h"
#include "plan/pairing.h"

enum {
    HOSTS = 9,
    RAILS = 2,
    MOST_ENDPOINTS = HOSTS * RAILS,
    AS_SERVER = 1 << SIDE_SERVER,
    AS_CLIENT = 1 << SIDE_CLIENT,
    ALWAYS = AS_SERVER | AS_CLIENT
};

struct site {
    size_t hosts;
    enum pairs pattern;
    int faults[MOST_ENDPOINTS];  /* the roles in which each endpoint fails */
    size_t broken_path[2];       /* two endpoints that cannot talk, if they differ */
    bool failed[MOST_ENDPOINTS]; /* a pair of the pattern failed because of it */
    bool failures[MOST_ENDPOINTS][MOST_ENDPOINTS]; /* by server and client */
    int checks;

    /* What fault isolation made of it. */
    bool named[MOST_ENDPOINTS], mentioned[MOST_ENDPOINTS];
    int kinds[SUSPECT_DROPPED + 1];
};

static bool fails(const struct site *site, const struct pair *pair)
{
    const size_t *indexes = pair->indexes, *path = site->broken_path;
    return (site->faults[indexes[0]] & AS_SERVER) || (site->faults[indexes[1]] & AS_CLIENT) ||
           (indexes[0] == path[0] && indexes[1] == path[1]) ||
           (indexes[0] == path[1] && indexes[1] == path[0]);
}

static enum status check(void *context, const struct pair *pair, const struct pair_failure *like)
{
    (void)like;
    struct site *site = context;
    site->checks++;
    assert_int_equal(pair->indexes[0] % RAILS, pair->indexes[1] % RAILS);
    return fails(site, pair) ? STATUS_FAIL : STATUS_PASS;
}

static void run_pattern(struct site *site, const struct rails *rails,
                        struct fault_isolation *fault_isolation)
{
    struct pairing pairing;
    pairing_make(&pairing, rails, (struct pairing_rule){.pattern = site->pattern});
    for (size_t round = 0, count; round < pairing.rounds; round++) {
        const struct pair *pairs = pairing_round(&pairing, round, &count);
        for (const struct pair *pair = pairs; pair < pairs + count; pair++) {
            for (int end = 0; end < ENDS; end++)
                site->failed[pair->indexes[end]] |= site->faults[pair->indexes[end]] >> end & 1;
            site->failures[pair->indexes[0]][pair->indexes[1]] = fails(site, pair);
            if (fails(site, pair))
                fault_isolation_note_failure(fault_isolation, pair,
                                             &(struct error){CAUSE_PACKET_LOSS, .message = "lost"},
                                             0);
            else
                fault_isolation_note_pass(fault_isolation, pair);
        }
    }
    pairing_clear(&pairing);
}

static void read_list(struct site *site, const struct suspects *suspects)
{
    for (size_t i = 0; i < suspects->count; i++) {
        const struct suspect *each = &suspects->list[i];
        const size_t *indexes = each->pair.indexes;
        site->kinds[each->kind]++;
        site->named[indexes[0]] |= each->kind == SUSPECT_ENDPOINT;
        for (size_t index = 0; index < MOST_ENDPOINTS; index++)
            site->mentioned[index] |=
                each->kind == SUSPECT_RAIL
                    ? index % RAILS == indexes[0] % RAILS
                    : each->kind != SUSPECT_DROPPED &&
                          (index == indexes[0] ||
                           (each->kind == SUSPECT_PAIR && index == indexes[1]));
    }
}

/* Whatever the faults are, no healthy port is named, and the list accounts for every failure. */
static void check_list(const struct site *site)
{
    for (size_t index = 0; index < MOST_ENDPOINTS; index++) {
        assert_true(site->faults[index] || !site->named[index]);
        for (size_t client = 0; client < MOST_ENDPOINTS; client++)
            assert_true(!site->failures[index][client] || site->named[index] ||
                        site->named[client] || (site->mentioned[index] && site->mentioned[client]));
    }
}

static void examine(struct site *site)
{
    struct host hosts[HOSTS];
    struct endpoint endpoints[MOST_ENDPOINTS];
    struct rails rails;
    struct suspects suspects;
    for (size_t i = 0; i < site->hosts; i++)
        hosts[i] = facts_host((char[]){(char)('a' + i), 0}, "x=ib y=ib");
    rails_find(&rails, hosts, &(struct port_selection){.host_count = site->hosts});
    for (size_t index = 0; index < site->hosts * RAILS; index++)
        endpoints[index] = *rails_endpoint(&rails, index);
    suspects_init(&suspects, endpoints, site->hosts * RAILS, (const char *[]){"x", "y"}, RAILS);

    struct fault_isolation fault_isolation = {&suspects, check, .context = site};
    fault_isolation_open(&fault_isolation);
    run_pattern(site, &rails, &fault_isolation);
    fault_isolation_close(&fault_isolation);
    read_list(site, &suspects);
    check_list(site);

    suspects_clear(&suspects);
    rails_clear(&rails);
    for (size_t i = 0; i < site->hosts; i++)
        host_clear(&hosts[i]);
}

static const enum pairs patterns[] = {PAIRS_COVER, PAIRS_RING, PAIRS_ALL, PAIRS_BISECTION,
                                      PAIRS_INCAST};

TEST(one_bad_port_among_three_hosts_or_more_is_named_alone)
{
    for (size_t i = 0; i < LENGTH(patterns); i++) {
        for (size_t hosts = 3; hosts <= HOSTS; hosts++) {
            for (size_t index = 0; index < hosts * RAILS; index++) {
                for (int roles = AS_SERVER; roles <= ALWAYS; roles++) {
                    struct site site = {hosts, .pattern = patterns[i]};
                    site.faults[index] = roles;
                    examine(&site);
                    if (site.named[index] != site.failed[index] || site.kinds[SUSPECT_PAIR] ||
                        site.kinds[SUSPECT_RAIL] || site.checks > (int)hosts + 2)
                        fail_msg("%s of %zu hosts, endpoint %zu in roles %d, after %d checks",
                                 param_format(PARAM_PAIRS, site.pattern).text, hosts, index, roles,
                                 site.checks);
                }
            }
        }
    }
}

TEST(no_mix_of_faults_on_five_hosts_gets_a_healthy_port_named)
{
    for (size_t i = 0; i < LENGTH(patterns); i++) {
        for (int mix = 0; mix < 1 << 10; mix++) {
            struct site site = {5, .pattern = patterns[i]};
            for (size_t host = 0; host < site.hosts; host++)
                site.faults[host * RAILS] = mix >> 2 * host & ALWAYS;
            examine(&site);
        }
    }
}

TEST(two_bad_ports_are_both_named_even_as_each_others_partner)
{
    for (size_t i = 0; i < LENGTH(patterns); i++) {
        for (size_t first = 0; first < 8; first++) {
            for (size_t second = 0; second < first; second++) {
                struct site site = {8, .pattern = patterns[i]};
                site.faults[first * RAILS] = site.faults[second * RAILS] = ALWAYS;
                examine(&site);
                if (site.kinds[SUSPECT_ENDPOINT] != 2)
                    fail_msg("%s, hosts %zu and %zu", param_format(PARAM_PAIRS, site.pattern).text,
                             second, first);
            }
        }
    }
}

TEST(two_hosts_cannot_be_told_apart)
{
    struct site site = {2, PAIRS_COVER, .faults = {ALWAYS}};
    examine(&site);
    assert_int_equal(site.kinds[SUSPECT_ENDPOINT], 0);
    assert_int_equal(site.kinds[SUSPECT_PAIR], 1);
}

TEST(a_broken_path_names_neither_end)
{
    for (size_t i = 0; i < LENGTH(patterns); i++) {
        for (size_t hosts = 3; hosts <= HOSTS; hosts++) {
            for (size_t other = 1; other < hosts; other++) {
                struct site site = {hosts, patterns[i], .broken_path = {0, other * RAILS}};
                examine(&site);
                assert_int_equal(site.kinds[SUSPECT_RAIL], 0);
                assert_true(site.kinds[SUSPECT_PAIR] == 1 || site.pattern != PAIRS_ALL);
            }
        }
    }
}

TEST(a_rail_on_which_nothing_passes_is_one_entry)
{
    struct site site = {HOSTS, .pattern = PAIRS_ALL};
    for (size_t host = 0; host < site.hosts; host++)
        site.faults[host * RAILS + 1] = ALWAYS;
    examine(&site);
    assert_int_equal(site.kinds[SUSPECT_RAIL], 1);
    assert_int_equal(site.kinds[SUSPECT_ENDPOINT] + site.kinds[SUSPECT_PAIR], 0);
    assert_false(site.mentioned[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_bad_port_among_three_hosts_or_more_is_named_alone),
        cmocka_unit_test(no_mix_of_faults_on_five_hosts_gets_a_healthy_port_named),
        cmocka_unit_test(two_bad_ports_are_both_named_even_as_each_others_partner),
        cmocka_unit_test(two_hosts_cannot_be_told_apart),
        cmocka_unit_test(a_broken_path_names_neither_end),
        cmocka_unit_test(a_rail_on_which_nothing_passes_is_one_entry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
