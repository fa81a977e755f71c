/* Hosts in a file, a name a line, as MPI, Slurm, PBS and pdsh keep them. */
#pragma once

#include "plan/host_list.h"

/* As host_list_add(), but "@PATH" stands for the hosts in that file. */
bool host_file_add_option(struct host_list *list, const char *text, struct error *error);
/* For a file that is no inventory: sets what to type instead, if it is a list of hosts or Ansible's
 * inventory. Else the message is empty. */
void host_file_advise(const char *path, struct error *error);
