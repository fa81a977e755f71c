/* This program and its libraries, to be sent to a host that has no fabcheck. The C library and
 * rdma-core are never among them: those must match the host's kernel and providers. */
#pragma once

#include "base/error.h"

struct agent_file {
    char *name; /* in the folder on the host, such as bin/fabcheck */
    char *bytes;
    size_t size;
    char sha256[65];
    /* A line with the size of its gzip stream, and that stream; made when first asked for. */
    char *message;
    size_t message_size;
};

/* Ready for use when zeroed. */
struct agent_files {
    struct agent_file *list;
    size_t count;
    char hash[33];        /* of all their names and contents */
    struct error failure; /* with a cause, if one could not be read; the list is then empty */
};

/* Does nothing the second time. */
void agent_files_read(struct agent_files *files);
const struct agent_file *agent_files_compress(struct agent_files *files, size_t number);
void agent_files_clear(struct agent_files *files);
