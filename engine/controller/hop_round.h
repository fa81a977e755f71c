/* Sends the hop probes that tell links apart, until their answers decide or the time is up. */
#pragma once

#include "controller/flow_wait.h"
#include "diagnosis/hop_evidence.h"

/* The probes go from `usable` ports as the runner's case would send its flows, and `mean` is what
 * the failed ones were like. It sends none where no answer could show so mild a fault. If the watch
 * has flows, it sends them only while those fail. */
void hop_round_run(const struct flow_watch *watch, struct hop_evidence *hops, const bool *usable,
                   const struct flow_fate *mean);
