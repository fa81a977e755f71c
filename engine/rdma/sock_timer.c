#include "rdma/sock_timer.h"

#include <signal.h>
#include <stddef.h>

#include "base/clock.h"

#define TICK (50 * MILLISECOND)

static void on_tick(int number)
{
    (void)number;
}

static void mask_ticks(int how)
{
    sigset_t ticks;
    sigemptyset(&ticks);
    sigaddset(&ticks, SIGALRM);
    pthread_sigmask(how, &ticks, NULL);
}

void sock_timer_block(void)
{
    mask_ticks(SIG_BLOCK);
}

void sock_timer_unblock(void)
{
    mask_ticks(SIG_UNBLOCK);
}

void sock_timer_start(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){clock_timeval(TICK), clock_timeval(TICK)}, NULL);
    mask_ticks(SIG_UNBLOCK);
}

void sock_timer_stop(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}
