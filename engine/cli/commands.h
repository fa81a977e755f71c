/* The subcommands. Each gets the words from its own name on, and returns the exit status. */
#pragma once

#include "model/run_summary.h"
#include "reporters/terminal.h"

int command_run(int argc, char **argv);
int command_plan(int argc, char **argv);
int command_tests(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_topology(int argc, char **argv);
int command_report(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_as(int argc, char **argv);
int command_agent(int argc, char **argv);
int command_keygen(int argc, char **argv);
int command_lab(int argc, char **argv);

/* Writes the reports from a folder's journal, shows the summary, and returns the run's status. */
enum exit_status report_folder(const char *folder, struct terminal *terminal);
