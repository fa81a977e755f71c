/* The process that runs one side of one case, and meets the others through its supervisor. */
#pragma once

#include <sched.h>

#include "suite/suite.h"

/* The job's test, if the job has all that the test needs and nothing else. */
const struct test *worker_accept(const struct worker_job *job, struct error *error);
/* `fd` leads to the supervisor; `cores` may be empty. Exits with 0 once it has reported, whatever
 * the outcome. */
_Noreturn void worker_run(const struct test *test, const struct worker_job *job, int fd,
                          struct heartbeat *heartbeat, const cpu_set_t *cores);
