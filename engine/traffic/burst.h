/* Bursts: the leader sends all its messages without waiting for an answer, and then the other side
 * does.
 *
 * Every message in flight has a slot of its own, and a sender never outruns its receivers. A burst
 * that does not fit the queues or the memory goes in windows, and the sides wait for each other
 * between them. */
#pragma once

#include "traffic/traffic.h"

extern const struct traffic traffic_burst;
