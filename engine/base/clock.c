#include "base/clock.h"

#include <limits.h>
#include <time.h>

int64_t clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

int64_t clock_since_boot(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

int64_t clock_tick(void)
{
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return tick.tv_nsec;
}

int clock_poll_timeout(int64_t deadline)
{
    int64_t left = (deadline - clock_now() + MILLISECOND - 1) / MILLISECOND;
    return left < 0 ? 0 : left > INT_MAX ? INT_MAX : (int)left;
}

struct timeval clock_timeval(int64_t duration)
{
    return (struct timeval){duration / SECOND, duration % SECOND / MICROSECOND};
}

struct timestamp clock_timestamp(void)
{
    return clock_timestamp_at(clock_now());
}

struct timestamp clock_timestamp_at(int64_t instant)
{
    struct timestamp stamp;
    struct tm parts;
    time_t then = time(NULL) - (clock_now() - instant) / SECOND;
    strftime(stamp.text, sizeof(stamp.text), TIMESTAMP_FORMAT, gmtime_r(&then, &parts));
    return stamp;
}

int64_t clock_timestamp_parse(const char *text)
{
    struct tm parts = {0};
    return strptime(text, TIMESTAMP_FORMAT, &parts) ? timegm(&parts) : 0;
}
