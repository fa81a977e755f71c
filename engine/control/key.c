#include "control/key.h"

#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"

enum {
    KEY_DIGITS = 2 * sizeof(struct key),
    LONGEST_KEY_FILE = 1024
};

bool key_draw(struct key_text *text, struct error *error)
{
    struct key key;
    if (RAND_priv_bytes(key.bytes, sizeof(key.bytes)) != 1)
        return FAIL(error, "OpenSSL has no random bytes to give");
    for (size_t i = 0; i < sizeof(key.bytes); i++)
        snprintf(text->line + 2 * i, 4, "%02x\n", key.bytes[i]);
    return true;
}

bool key_generate(const char *path, struct error *error)
{
    struct key_text text;
    return key_draw(&text, error) && file_create(path, 0600, text.line, error);
}

bool key_parse(struct key *key, const char *text)
{
    static const char spaces[] = " \t\r\n", byte_order_mark[] = "\xef\xbb\xbf";
    if (strncmp(text, byte_order_mark, 3) == 0)
        text += 3;
    text += strspn(text, spaces);
    if (strspn(text, "0123456789abcdefABCDEF") != KEY_DIGITS)
        return false;
    for (size_t i = 0; i < sizeof(key->bytes); i++, text += 2)
        key->bytes[i] = (uint8_t)(OPENSSL_hexchar2int(text[0]) << 4 | OPENSSL_hexchar2int(text[1]));
    return text[strspn(text, spaces)] == '\0';
}

static char *read_line(size_t size)
{
    char *text = xcalloc(size, 1);
    return fgets(text, (int)size, stdin) ? text : memset(text, 0, size);
}

bool key_load(struct key *key, const char *path, struct error *error)
{
    size_t size = LONGEST_KEY_FILE;
    char *text = strcmp(path, "-") == 0 ? read_line(size) : file_read(path, size, &size, error);
    if (!text)
        return false;
    bool ok =
        key_parse(key, text) ||
        FAIL(error,
             "%s is not a key: that is 64 hexadecimal digits, as 'fabcheck keygen' writes them",
             path);
    OPENSSL_cleanse(text, size);
    free(text);

    struct stat status;
    if (ok && stat(path, &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & S_IROTH))
        log_error("warning: every user can read the key %s", path);
    return ok;
}
