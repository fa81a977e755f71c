/* What a port's PortInfo says of its link. */
#pragma once

#include "model/subnet.h"
#include "subnet/mad_library.h"

/* Sets its GUID, LID, state and modes. `first` has its capabilities: itself, or a switch's port 0,
 * which is NULL if that did not answer. */
void port_info_read(const struct mad_library *library, const ibnd_port_t *found,
                    const ibnd_port_t *first, struct subnet_port *port);
