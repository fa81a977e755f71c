/* fabcheck as the client of the stock udpong server. It runs the usual datagram loop behind
 * udpong's header. That server echoes the very bytes that it got, and gives no credits, so the
 * client asks it for its count after each window. */
#pragma once

#include "traffic/traffic.h"

extern const struct traffic udpong_client_traffic;
