/* The tests. Each is a descriptor: its parameters, its stock flags, and which traffic runs over
 * which link. */
#pragma once

#include "traffic/traffic.h"

struct test_param {
    enum param_id id;
    int64_t fallback; /* the default, or UNSET */
    uint64_t words;   /* a bit for each word of a choice that this test takes; 0 for all */
};

enum flag_effect {
    FLAG_SETS,      /* its argument is the parameter's value */
    FLAG_TURNS_ON,  /* it takes no argument, and sets the parameter to `value` */
    FLAG_PLACES,    /* its argument names a host, device or port, which WHERE decides */
    FLAG_IS_ABSENT, /* fabcheck lacks the feature: it is refused */
};

/* A flag of the stock program. */
struct test_flag {
    char letter;
    const char *name; /* the long form, or NULL */
    enum flag_effect effect;
    enum param_id id;
    const char *value; /* of FLAG_TURNS_ON; for the last two, what the flag is about */
};

struct test {
    const char *name, *alias;
    const char *summary;
    const char *departures; /* from the stock program, and why */
    enum link_setup setup;
    const struct traffic *traffic;
    bool sleeps; /* on completion events, where it has no `events` parameter */
    uint32_t inline_size;
    const struct test_param
        *params;                   /* besides those that every test has; ends with END_OF_PARAMS */
    const struct test_flag *flags; /* ends with a zeroed one */
    bool takes_server_name;        /* as a positional argument */
};

#define END_OF_PARAMS \
    { \
        PARAMS, UNSET, 0 \
    }

/* Soft-RoCE retries for ever at 7, and so does every device after an RNR. */
enum {
    FINITE_RETRIES = 6
};

extern const struct test test_rdma_client, test_ucmatose, test_ibv_rc_pingpong;

/* Ends with NULL. */
extern const struct test *const suite[];
const struct test *suite_find(const char *name);
/* Fails with a message that suggests a name. */
const struct test *suite_require(const char *name, struct error *error);

/* NULL if the test does not have the parameter. */
const struct test_param *test_param(const struct test *test, enum param_id id);
void test_defaults(const struct test *test, struct params *params);
/* How many messages a complete run delivers, both directions together. */
int64_t test_message_count(const struct params *params);

/* Runs one side. `failed` is called on a failure before anything is torn down, so that the other
 * side does not see the teardown first, and report that as the cause. */
void test_run(const struct test *test, const struct side *side,
              void (*failed)(const struct side *));
