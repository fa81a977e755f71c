/* The threads of one side. Each has a side of its own, with its own payload, links and counts, so
 * they share nothing while they run. They are set up and finished in turn, by the worker's own
 * thread. */
#pragma once

#include "traffic/traffic.h"

struct crew;

/* Like its rigs' sides, it lasts as long as the worker. */
struct crew *crew_new(struct rig *rig) NEVER_NULL;
size_t crew_size(const struct crew *crew);
/* Of a crew of one, it is the side's own. */
struct rig *crew_rig(struct crew *crew, size_t member);
/* Calls `work` for every member at once, each on a core of its own. The first failure stops the
 * others. `work` may not meet the other sides. */
bool crew_run(struct crew *crew, bool (*work)(void *context, size_t member, struct error *error),
              void *context, struct error *error);
/* Once, at the end: adds what the members did to the side's outcome. */
void crew_report(const struct crew *crew);
