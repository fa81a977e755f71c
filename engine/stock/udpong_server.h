/* fabcheck as the server of the stock udpong client, which decides what is sent. That client never
 * says that it is done, and its sweep has many tests. So the server stops when the client has ended
 * a test and then stays silent. */
#pragma once

#include "traffic/traffic.h"

extern const struct traffic udpong_server_traffic;
