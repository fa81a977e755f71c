/* Finds a subnet's nodes and cables, by directed routes: no subnet manager is needed. */
#pragma once

#include "model/subnet.h"
#include "subnet/local_ports.h"

/* It closes the port, and opens it anew. The subnet needs subnet_clear() even after a failure. */
bool node_discovery_run(struct local_port *from, struct subnet *subnet, struct error *error);
