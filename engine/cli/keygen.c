/* `fabcheck keygen`: writes the key that agents and controllers share. */
#include "cli/commands.h"
#include "cli/options.h"
#include "control/key.h"

int command_keygen(int argc, char **argv)
{
    const struct usage usage = {
        "keygen FILE",
        "Writes a new key, with mode 0600, and never over an existing file.\n"
        "Give the same key to every agent and to the controller.",
        .fewest_words = 1, .most_words = 1};
    struct arguments arguments;
    if (!options_parse(&usage, argc, argv, &arguments))
        return arguments.status;
    struct error error;
    return key_generate(arguments.words[0], &error) ? 0 : usage_error(&error);
}
