/* The program's entry point: prepares the process, and calls the subcommand. */
#include <fcntl.h>
#include <openssl/crypto.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "agent/subnet_helper.h"
#include "base/text.h"
#include "cli/commands.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *help;
} commands[] = {
    {"run", command_run, "run scenarios on hosts, and write the reports"},
    {"plan", command_plan, "check scenarios and show what would run"},
    {"tests", command_tests, "list the tests, their parameters and defaults"},
    {"doctor", command_doctor, "show each host's ports, and what would stop a test"},
    {"topology", command_topology, "show the switches and cables between the hosts"},
    {"report", command_report, "write a run's reports again, or join it and its reruns"},
    {"compare", command_compare, "show what got worse or better between two runs"},
    {"as", command_as, "be the server or the client for a stock program, such as rping"},
    {"agent", command_agent, "serve controllers on this host"},
    {"keygen", command_keygen, "make the key that agents and controllers share"},
    {"lab", command_lab, "keep a soft-RoCE lab between runs"},
};

static void show_help(FILE *out)
{
    fputs("usage: fabcheck COMMAND [ARGUMENTS]\n\nValidates an RDMA fabric. To try it without one: "
          "fabcheck run smoke --lab\n\n",
          out);
    for (size_t i = 0; i < LENGTH(commands); i++)
        fprintf(out, "  %-8s %s\n", commands[i].name, commands[i].help);
    fputs("\n'fabcheck COMMAND --help' describes a command, and 'fabcheck --version' prints the "
          "release.\n",
          out);
}

int main(int argc, char **argv)
{
    /* A socket or the journal must not take the number of a closed standard stream. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    json_init();

    if (argc < 2) {
        show_help(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0) {
        show_help(stdout);
        return 0;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("fabcheck " FABCHECK_VERSION);
        return 0;
    }
#ifdef FABCHECK_OWN_OPENSSL
    /* It would look in the folder where it was built, which may be anyone's on this machine. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
#endif
    if (strcmp(argv[1], SUBNET_HELPER_COMMAND) == 0)
        return subnet_helper_serve();
    struct suggestion suggestion = {.typed = argv[1]};
    for (size_t i = 0; i < LENGTH(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
        suggestion_offer(&suggestion, commands[i].name);
    }
    log_error("there is no command '%s'; did you mean '%s'?", argv[1],
              suggestion.best ? suggestion.best : "--help");
    return EXIT_USAGE;
}
