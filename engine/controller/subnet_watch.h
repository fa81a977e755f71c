/* Follows the switches of InfiniBand through a run: their counters, and whether their tables hold.
 */
#pragma once

#include "controller/subnets.h"
#include "diagnosis/switch_errors.h"
#include "model/pair.h"
#include "model/result.h"
#include "model/shape.h"
#include "plan/known_failures.h"

/* Ready for use when zeroed. It must outlive the topology's use. */
struct subnet_watch {
    struct subnets subnets;
    struct topology *topology;
    struct switch_errors *errors; /* one for each subnet */
    int64_t *due;                 /* see route_loads.h */
    int64_t next_reading;
    const char *unread_case; /* the last, if no reading has followed it */
    bool split_a_load;       /* its pairs took turns, as their routes share links */
    bool file_is_of_others;  /* a saved topology was needed, and has none of the ports */
};

/* It asks nothing unless the topology has two InfiniBand ports. `saved` may be empty. */
void subnet_watch_open(struct subnet_watch *watch, struct fleet *fleet, struct topology *topology,
                       const struct saved_subnets *saved);
void subnet_watch_note_result(struct subnet_watch *watch, const struct shape *shape,
                              const struct pair *pair, const struct result *result);
/* After a case, whose name it borrows; and with NULL at the run's end. Returns whether anything is
 * new. Where a reading takes long, it lets several cases pass. */
bool subnet_watch_read(struct subnet_watch *watch, const char *case_name);

/* The cables that have counted errors, but for known failures: to `suspects` if they are the hosts'
 * own or on their ways, and else to `others`. */
void subnet_watch_list(const struct subnet_watch *watch, struct known_failures *known,
                       struct suspects *suspects, struct suspects *others);
/* Adds findings to what topology_to_json() made. */
void subnet_watch_report(const struct subnet_watch *watch, cJSON *json);
void subnet_watch_clear(struct subnet_watch *watch);
