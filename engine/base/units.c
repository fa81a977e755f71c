#include "base/units.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/clock.h"

struct unit {
    const char *names; /* separated by spaces; the first is the one that is shown */
    int64_t factor;
};

static const struct unit size_units[] = {
    {"B byte bytes", 1},  {"KiB k kb ki", KIB},        {"MiB m mb mi", MIB},
    {"GiB g gb gi", GIB}, {"TiB t tb ti", 1024 * GIB}, {NULL, 0},
};

static const struct unit duration_units[] = {
    {"ns nsec", 1},
    {"us usec \xc2\xb5s \xce\xbcs", MICROSECOND},
    {"ms msec", MILLISECOND},
    {"s sec secs second seconds", SECOND},
    {"min m mins minute minutes", MINUTE},
    {"h hr hrs hour hours", HOUR},
    {NULL, 0},
};

static const struct unit rate_units[] = {
    {"b/s bps bit/s", 1},
    {"kb/s kbps kbit/s kbit kb/sec kbit/sec", 1000},
    {"Mb/s mbps mbit/s mbit mb/sec mbit/sec", 1000000},
    {"Gb/s gbps gbit/s gbit gb/sec gbit/sec g", 1000000000},
    {"Tb/s tbps tbit/s tbit tb/sec tbit/sec", 1000000000000},
    {NULL, 0},
};

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

/* Reads a decimal or hexadecimal number and the spaces around it. Unlike strtod, it takes
 * underscores, and takes no exponent, "inf" or "nan".  */
static bool read_number(const char **text, long double *value)
{
    const char *at = skip_spaces(*text);
    bool negative = *at == '-';
    at += negative || *at == '+';
    bool hex = strncasecmp(at, "0x", 2) == 0;
    at += hex ? 2 : 0;

    long double whole = 0, divisor = 1;
    bool digits = false, fraction = false;
    for (; *at; at++) {
        int letter = tolower((unsigned char)*at);
        if (hex ? isxdigit(letter) : isdigit(letter)) {
            whole = whole * (hex ? 16 : 10) + (isdigit(letter) ? letter - '0' : letter - 'a' + 10);
            divisor *= fraction ? 10 : 1;
            digits = true;
        } else if (letter == '.' && !hex && !fraction) {
            fraction = true;
        } else if (letter != '_' || !digits) {
            break;
        }
    }
    *value = (negative ? -whole : whole) / divisor;
    *text = skip_spaces(at);
    return digits;
}

static bool among(const char *names, const char *word, size_t length)
{
    while (*names) {
        size_t name_length = strcspn(names, " ");
        if (name_length == length && strncasecmp(names, word, length) == 0)
            return true;
        names = skip_spaces(names + name_length);
    }
    return false;
}

/* Reads a unit and the spaces after it; 0 if there is none of these. */
static int64_t read_unit(const char **text, const struct unit *units)
{
    size_t length = strcspn(*text, " \t0123456789");
    for (; units->names; units++) {
        if (among(units->names, *text, length)) {
            *text = skip_spaces(*text + length);
            return units->factor;
        }
    }
    return 0;
}

static bool to_whole(long double value, int64_t *whole)
{
    if (!(fabsl(value) < 0x1p62L)) {
        *whole = value < 0 ? -INT64_MAX : INT64_MAX;
        return true;
    }
    *whole = llroundl(value);
    return fabsl(value - (long double)*whole) < 1e-4L;
}

bool units_parse_integer(const char *text, int64_t *value)
{
    /* Ambiguous forms are refused: "1.000" may mean a thousand, and "010" may mean eight. */
    long double number;
    return !(text[0] == '0' && isdigit((unsigned char)text[1])) && !strchr(text, '.') &&
           read_number(&text, &number) && !*text && to_whole(number, value);
}

bool units_parse_size(const char *text, int64_t *bytes)
{
    const char *rest = text;
    long double number;
    if (!read_number(&rest, &number))
        return false;
    if (!*rest)
        return units_parse_integer(text, bytes);
    int64_t factor = read_unit(&rest, size_units);
    if (factor == 1 && strchr(text, '.'))
        return false;
    return factor && !*rest && to_whole(number * (long double)factor, bytes);
}

bool units_parse_duration(const char *text, int64_t *ns)
{
    /* No duration is negative, and "1h-30m" must not pass for half an hour. */
    if (strchr(text, '-'))
        return false;
    long double total = 0;
    for (int64_t last_factor = INT64_MAX;;) {
        long double number;
        if (!read_number(&text, &number))
            return false;
        int64_t factor = read_unit(&text, duration_units);
        if (!factor || factor >= last_factor)
            return false;
        last_factor = factor;
        total += number * (long double)factor;
        if (!*text)
            return to_whole(roundl(total), ns);
    }
}

bool units_parse_rate(const char *text, int64_t *bits_per_s)
{
    long double number;
    if (!read_number(&text, &number))
        return false;
    bool bytes = strchr(text, 'B') && !strcasestr(text, "bit");
    if (bytes && strstr(text, "BPS"))
        return false; /* "GBPS" could mean bits or bytes */
    int64_t factor = read_unit(&text, rate_units) * (bytes ? 8 : 1);
    return factor && !*text && to_whole(roundl(number * (long double)factor), bits_per_s);
}

bool units_parse_share(const char *text, int64_t *share)
{
    long double number;
    return read_number(&text, &number) && *text == '%' && !*skip_spaces(text + 1) &&
           to_whole(roundl(number * WHOLE / 100), share);
}

bool units_parse_flag(const char *text, int64_t *flag)
{
    *flag = among("true yes on y 1", text, strlen(text));
    return *flag || among("false no off n 0", text, strlen(text));
}

static struct quantity show(int64_t value, const struct unit *unit)
{
    while (unit[1].names && value >= unit[1].factor)
        unit++;
    double scaled = (double)value / (double)unit->factor;
    struct quantity quantity;
    snprintf(quantity.text, sizeof(quantity.text), scaled < 999 ? "%.3g %.*s" : "%.0f %.*s", scaled,
             (int)strcspn(unit->names, " "), unit->names);
    return quantity;
}

struct quantity units_size(int64_t bytes)
{
    return show(bytes, size_units);
}

struct quantity units_duration(int64_t ns)
{
    return show(ns, duration_units);
}

struct quantity units_rate(int64_t bits_per_s)
{
    return show(bits_per_s, rate_units);
}

struct quantity units_elapsed(int64_t ns)
{
    struct quantity quantity = units_duration(ns);
    int64_t small = ns < HOUR ? SECOND : MINUTE, count = ns / small;
    if (ns >= MINUTE)
        snprintf(quantity.text, sizeof(quantity.text), ns < HOUR ? "%d min %d s" : "%d h %d min",
                 (int)(count / 60), (int)(count % 60));
    return quantity;
}
