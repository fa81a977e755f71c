#include "suite/suite.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/text.h"
#include "rdma/counters.h"

const struct test *const suite[] = {&test_rdma_client, &test_ucmatose, &test_ibv_rc_pingpong, NULL};

static const struct test_param of_every_test[] = {
    {PARAM_VERIFY, VERIFY_ALL, 0},
    {PARAM_TIMEOUT, 10 * SECOND, 0},
    {PARAM_REPEAT, 1, 0},
    {PARAM_REQUIRED, false, 0},
    {PARAM_PAIRS, PAIRS_COVER, 0},
    {PARAM_RAILS, RAILS_SAME, 0},
    END_OF_PARAMS,
};

static const struct test_param of_timed_tests[] = {
    {PARAM_MAX_LATENCY_P50, UNSET, 0},
    {PARAM_MAX_LATENCY_P99, UNSET, 0},
    {PARAM_MIN_BANDWIDTH, UNSET, 0},
    END_OF_PARAMS,
};

static const struct test_param of_cm_tests[] = {
    {PARAM_TOS, UNSET, 0},
    {PARAM_DSCP, UNSET, 0},
    {PARAM_ACK_TIMEOUT, UNSET, 0},
    {PARAM_RETRY_COUNT, FINITE_RETRIES, 0},
    {PARAM_RNR_RETRY, FINITE_RETRIES, 0},
    {PARAM_PORT, UNSET, 0},
    {PARAM_ADDRESS_FORMAT, ADDRESS_AUTO, 0},
    END_OF_PARAMS,
};

static const struct test_param of_verbs_tests[] = {
    {PARAM_TOS, UNSET, 0},
    {PARAM_DSCP, UNSET, 0},
    {PARAM_SL, 0, 0},
    {PARAM_ACK_TIMEOUT, 14, 0},
    {PARAM_RETRY_COUNT, FINITE_RETRIES, 0},
    {PARAM_RNR_RETRY, FINITE_RETRIES, 0},
    {PARAM_GID_INDEX, UNSET, 0},
    {PARAM_PKEY, UNSET, 0},
    {PARAM_ADDRESS_FORMAT, ADDRESS_AUTO, BIT(ADDRESS_AUTO) | BIT(ADDRESS_IP) | BIT(ADDRESS_IPV6)},
    END_OF_PARAMS,
};

const struct test *suite_find(const char *name)
{
    for (const struct test *const *test = suite; *test; test++)
        if (text_same_word(name, (*test)->name) ||
            ((*test)->alias && text_same_word(name, (*test)->alias)))
            return *test;
    return NULL;
}

const struct test *suite_require(const char *name, struct error *error)
{
    const struct test *found = suite_find(name);
    if (found)
        return found;
    /* These are no slips of the finger: the nearest name would test another transport. */
    static const char *const other_tools[] = {"ibv_uc_pingpong",  "ibv_ud_pingpong",
                                              "ibv_srq_pingpong", "ibv_xsrq_pingpong",
                                              "rdma_xclient",     "rdma_xserver"};
    struct guess guess = {.typed = name};
    for (size_t i = 0; i < LENGTH(other_tools); i++)
        if (text_same_word(name, other_tools[i]))
            guess.typed = "";
    for (const struct test *const *test = suite; *test; test++) {
        guess_offer(&guess, (*test)->name);
        if ((*test)->alias)
            guess_offer(&guess, (*test)->alias);
    }
    error_set(error, CAUSE_UNKNOWN, "there is no test '%.80s'; ", name);
    if (guess.best)
        error_append(error, "did you mean '%s'?", guess.best);
    else
        error_append(error, "'fabcheck tests' lists them");
    return NULL;
}

const struct test_param *test_param(const struct test *test, enum param_id id)
{
    const struct test_param *lists[] = {
        test->params,
        test->setup == SETUP_CM ? of_cm_tests : of_verbs_tests,
        test->traffic->timed ? of_timed_tests : NULL,
        of_every_test,
    };
    for (size_t i = 0; i < LENGTH(lists); i++)
        for (const struct test_param *param = lists[i]; param && param->id != PARAMS; param++)
            if (param->id == id)
                return param;
    return NULL;
}

void test_defaults(const struct test *test, struct params *params)
{
    params_clear(params);
    for (enum param_id id = 0; id < PARAMS; id++) {
        const struct test_param *param = test_param(test, id);
        if (param)
            params->value[id] = param->fallback;
    }
}

static int64_t connection_count(const struct params *params)
{
    return MAX(params->value[PARAM_CONNECTIONS], 1);
}

int64_t test_message_count(const struct params *params)
{
    return SIDES * params->value[PARAM_COUNT] * connection_count(params);
}

void test_run(const struct test *test, const struct side *side, void (*failed)(const struct side *))
{
    const struct job *job = side->job;
    struct link_spec spec = {
        .setup = test->setup,
        .connections = (uint32_t)connection_count(&job->params),
        .inline_size = test->inline_size,
        .events = test->sleeps || side_param(side, PARAM_EVENTS) > 0,
    };
    cJSON *counters = counters_read(&job->route);
    struct link *link = link_new(side);
    struct flow flow = {0};
    struct error error;

    bool ok = test->traffic->run(side, spec, link, &flow, &error) && link_finish(link, &error);
    int64_t quiet_since = clock_now();
    if (!ok) {
        side->outcome->error = error;
        failed(side);
        link_recheck_port(link, &side->outcome->error);
    }
    flow_close(&flow);
    link_free(link);
    counters_since(&job->route, counters, quiet_since, side->outcome->counters);
    cJSON_Delete(counters);
}
