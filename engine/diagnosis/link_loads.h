/* Whether the links of InfiniBand have room for one more pair, by the forwarding tables. */
#pragma once

#include "diagnosis/topology.h"

struct link_load_rule {
    const struct topology *topology;
    bool sends[ENDS];
    int overload; /* how many times its rate a link may be asked for */
};

/* How many times its uplinks' rate the most oversubscribed switch can be asked for, rounded up.
 * Only the topology's own ports count. */
int link_loads_oversubscription(const struct topology *topology);
/* `loads` has bits a second, by link. It takes the pair's, if they fit or the link is idle. */
bool link_loads_admit(const struct link_load_rule *rule, int64_t *loads, const size_t pair[ENDS]);
