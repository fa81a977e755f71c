#include "agent/agent.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "control/protocol.h"

int command_agent(int argc, char **argv)
{
    const char *key_path = NULL, *listen = NULL;
    const struct option_row rows[] = {
        {"key-file", "FILE", "the key from 'fabcheck keygen'; there is no mode without one",
         .value = &key_path},
        {"listen", "ADDR:PORT", "where to listen (default: every address, port 7470)",
         .value = &listen},
    };
    const struct usage usage = {
        "agent --key-file FILE [--listen ADDR:PORT]",
        "Serves controllers that have the key, one run at a time, until SIGINT or SIGTERM.\n"
        "It runs the built-in tests and nothing else.",
        rows, .row_count = LENGTH(rows)};
    struct arguments arguments;
    if (!options_parse(&usage, argc, argv, &arguments))
        return arguments.status;

    struct error error;
    struct tcp_address address;
    if (!key_path) {
        complain("an agent needs --key-file; 'fabcheck keygen FILE' makes a key");
        return EXIT_USAGE;
    }
    /* A number alone is a port, though the resolver would take it for an address. */
    int64_t port;
    char *text = listen && units_parse_integer(listen, &port) ? xasprintf(":%s", listen)
                                                              : xstrdup(listen ? listen : "");
    bool ok = tcp_address_parse(&address, text, DEFAULT_AGENT_PORT, &error);
    free(text);
    return ok && agent_serve(&address, key_path, &error) ? 0 : refuse(&error);
}
