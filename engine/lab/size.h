/* The size of a lab, and how a guest's port is identified. */
#pragma once

enum {
    LAB_DEFAULT_GUESTS = 2,
    LAB_MOST_GUESTS = 64,
    LAB_MOST_RAILS = 8
};

struct lab_size {
    int guests, rails;
};

/* The device rxeRAIL of the guest labGUEST. */
struct lab_port {
    int guest; /* from 1 */
    int rail;  /* from 0 */
};
