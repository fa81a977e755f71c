/* One end of a cable, as people and files know it. */
#pragma once

#include "base/text.h"
#include "model/host.h"

/* What is not known is empty. */
struct link_end {
    struct address address; /* of the switch's port; or of the switch, if it has only one */
    /* Where that is not known: the address by which the switch is called, of another port. */
    struct address switch_address;
    char guid[20];
    char name[64]; /* of the switch */
    char port[48];
};

/* Adds the members address, guid, name and port, with null for what is not known; and
 * switch_address, if it has one. */
void link_end_to_json(const struct link_end *end, cJSON *json);
struct link_end link_end_from_json(const cJSON *json);
/* "leaf1 swp53", "leaf1 port 53" on InfiniBand, "leaf1 (198.19.13.0)", "198.19.13.0", "the switch
 * that has 198.19.1.1", or "an unknown switch". */
struct phrase link_end_label(const struct link_end *end);
