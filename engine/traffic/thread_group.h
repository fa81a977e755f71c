/* The threads of one side. Each has a side of its own, with its own payload, links and counts, so
 * they share nothing while they run. They are set up and finished in turn, by the worker's own
 * thread. */
#pragma once

#include "traffic/traffic.h"

struct thread_group;

/* Like its rigs' sides, it lasts as long as the worker. */
struct thread_group *thread_group_new(struct traffic_context *context) NEVER_NULL;
size_t thread_group_size(const struct thread_group *group);
/* Of a crew of one, it is the side's own. */
struct traffic_context *thread_group_context(struct thread_group *group, size_t thread);
/* Calls `body` for every member at once, each on a core of its own. The first failure stops the
 * others. `body` may not meet the other sides. */
bool thread_group_run(struct thread_group *group,
                      bool (*body)(void *argument, size_t thread, struct error *error),
                      void *argument, struct error *error);
/* Once, at the end: adds what the members did to the side's outcome. */
void thread_group_report(const struct thread_group *group);
