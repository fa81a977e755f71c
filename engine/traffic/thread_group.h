/* The traffic threads of one side. Each has a struct side of its own, with its own seed, QP sets
 * and counts, so they share nothing while they run. The worker's main thread sets them up and
 * finishes them, one after the other. */
#pragma once

#include "traffic/traffic.h"

struct thread_group;

/* The group lasts as long as the worker, since its threads' QP sets refer to it. */
struct thread_group *thread_group_new(struct traffic_context *context) NEVER_NULL;
size_t thread_group_size(const struct thread_group *group);
/* In a group of one, this is the context that the group was made from. */
struct traffic_context *thread_group_context(struct thread_group *group, size_t thread);
/* Calls `body` on every thread at once, each on a core of its own. The first failure stops the
 * others. `body` must not wait at a step. */
bool thread_group_run(struct thread_group *group,
                      bool (*body)(void *argument, size_t thread, struct error *error),
                      void *argument, struct error *error);
/* Adds what the threads did to the side's outcome. Call it once, at the end. */
void thread_group_report(const struct thread_group *group);
