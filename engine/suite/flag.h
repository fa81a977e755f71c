/* The flags of the stock programs, as a test's descriptor lists them. */
#pragma once

#include "model/param.h"

enum flag_effect {
    FLAG_SETS,        /* its argument is the parameter's value, unless it is one of `options` */
    FLAG_TURNS_ON,    /* it takes no argument, and sets the parameter to `value` */
    FLAG_CHOOSES,     /* its argument is one of `options` */
    FLAG_WIDENS,      /* the sweep takes every size */
    FLAG_PLACES,      /* its argument names a host, device or port, which WHERE decides */
    FLAG_PICKS_SIDE,  /* likewise, without an argument */
    FLAG_IS_MOOT,     /* it changes only how the stock program prints or times */
    FLAG_SETS_MOOT,   /* likewise, with an argument */
    FLAG_IS_ABSENT,   /* fabcheck lacks the feature: it is refused */
    FLAG_SETS_ABSENT, /* likewise, with an argument */
};

/* What such a flag means to `fabcheck as`. */
enum spot {
    SPOT_NONE,
    SPOT_SERVER, /* its address */
    SPOT_BIND,
    SPOT_TCP_PORT,
    SPOT_DEVICE,
    SPOT_DEVICE_PORT,
    SPOT_IS_SERVER,
    SPOT_IS_CLIENT,
    SPOTS
};

/* A list of them ends with a zeroed one. An option is a flag too: a letter, or a word. */
struct test_flag {
    char letter;      /* 0 for one that has only a long form */
    const char *name; /* the long form, or NULL */
    enum flag_effect effect;
    enum param_id id;
    const char *value; /* of FLAG_TURNS_ON; from FLAG_PLACES on, what the flag is about */
    const char *unit;  /* of an argument that is a bare number */
    const struct test_flag *options;
    const struct test_flag *implies;
    int64_t total; /* the default of an argument that counts all connections together; else 0 */
    enum spot spot;
    bool firm; /* a later option does not replace its value */
};

#define FLAGS(...) \
    (const struct test_flag[]) \
    { \
        __VA_ARGS__, \
        { \
            0 \
        } \
    }

static inline bool flag_is_end(const struct test_flag *flag)
{
    return !flag->letter && !flag->name;
}

static inline bool flag_sets_param(const struct test_flag *flag)
{
    return flag->effect == FLAG_SETS || flag->effect == FLAG_TURNS_ON;
}

static inline bool flag_takes_argument(const struct test_flag *flag)
{
    return flag->effect == FLAG_SETS || flag->effect == FLAG_CHOOSES ||
           flag->effect == FLAG_PLACES || flag->effect == FLAG_SETS_MOOT ||
           flag->effect == FLAG_SETS_ABSENT;
}

/* "-s", or "--size" if it has no letter. */
static inline struct quantity flag_spell(const struct test_flag *flag)
{
    struct quantity spelled = {{'-', flag->letter}};
    if (!flag->letter)
        snprintf(spelled.text, sizeof(spelled.text), "--%s", flag->name);
    return spelled;
}

/* Those that many programs share. */
// clang-format off
#define FLAG_SERVER {'s', NULL, FLAG_PLACES, .value = "the server's address", .spot = SPOT_SERVER}
#define FLAG_BIND {'b', NULL, FLAG_PLACES, .value = "the address to bind", .spot = SPOT_BIND}
#define FLAG_FOR(letter, param) {letter, NULL, FLAG_SETS, .id = (param)}
// clang-format on
