/* Turns on a stream socket: the client sends `count` messages, and then the server does. A side
 * compares the last messages that it got only after its own turn. So with one message a turn, no
 * payload is written or compared inside the client's round trip.
 *
 * A mapped stream writes each message into a slot of the other side's memory. Nothing tells when a
 * write has landed, but a send that follows it does, so a control message closes each window of
 * writes. The slots hold two windows, one to be compared while the other is written. */
#pragma once

#include "traffic/traffic.h"

extern const struct traffic traffic_stream, traffic_mapped_stream;
