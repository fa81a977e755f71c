/* A group that is one leaf against several others, where that leaf has one uplink, is that cable.
 */
#pragma once

#include "diagnosis/suspects.h"
#include "diagnosis/topology.h"

/* Puts the cable in the group's place, unconfirmed. Call it before suspects_finish(). */
void only_uplinks_name(struct suspects *suspects, const struct topology *topology);
