#include "controller/agent_files.h"

#include <dlfcn.h>
#include <link.h>
#include <openssl/sha.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/file.h"

static void put_sha256(char *text, size_t size, const char *bytes, size_t length)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    or_abort(SHA256((const unsigned char *)bytes, length, digest));
    for (size_t i = 0; 2 * i + 2 < size; i++)
        snprintf(text + 2 * i, 3, "%02x", digest[i]);
}

static bool belongs_to_host(const char *library)
{
    static const char *const prefixes[] = {"ld-",     "libc.",       "libm.",
                                           "libdl.",  "libpthread.", "librt.",
                                           "libanl.", "libibverbs.", "librdmacm."};
    for (size_t i = 0; i < LENGTH(prefixes); i++)
        if (strncmp(library, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

/* Takes the name. False if the list has it already, or the file cannot be read. */
static bool add_file(struct agent_files *files, char *name, const char *path)
{
    bool is_new = !files->failure.cause;
    for (size_t i = 0; i < files->count; i++)
        is_new &= strcmp(files->list[i].name, name) != 0;
    struct agent_file file = {.name = name};
    struct stat status = {0};
    stat(path, &status);
    file.bytes =
        is_new ? file_read(path, (size_t)status.st_size, &file.size, &files->failure) : NULL;
    if (!file.bytes) {
        free(name);
        return false;
    }
    put_sha256(file.sha256, sizeof(file.sha256), file.bytes, file.size);
    *APPEND(files->list, files->count) = file;
    return true;
}

/* NULL for the program itself. */
static const struct link_map *find_loaded(const char *library)
{
    struct link_map *map = NULL;
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    if (handle) {
        dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map);
        dlclose(handle);
    }
    return map;
}

// NOLINTNEXTLINE(misc-no-recursion): it follows each library once
static void add_needed(struct agent_files *files, const struct link_map *map)
{
    uintptr_t names = 0;
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB)
            names = entry->d_un.d_ptr;
    /* The loader relocates this address on some processors only. */
    names += names < map->l_addr ? map->l_addr : 0;
    for (const ElfW(Dyn) *entry = map->l_ld; names && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag != DT_NEEDED)
            continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): ELF has addresses as numbers
        const char *name = (const char *)(names + entry->d_un.d_val);
        const struct link_map *library = belongs_to_host(name) ? NULL : find_loaded(name);
        if (library && add_file(files, xasprintf("lib/fabcheck/%s", name), library->l_name))
            add_needed(files, library);
    }
}

void agent_files_read(struct agent_files *files)
{
    if (files->count || files->failure.cause)
        return;
    if (add_file(files, xstrdup("bin/fabcheck"), "/proc/self/exe"))
        add_needed(files, find_loaded(NULL));
    char *all = xstrdup("");
    for (size_t i = 0; i < files->count; i++) {
        char *more = xasprintf("%s%s %s\n", all, files->list[i].sha256, files->list[i].name);
        free(all);
        all = more;
    }
    put_sha256(files->hash, sizeof(files->hash), all, strlen(all));
    free(all);
    if (files->failure.cause)
        agent_files_clear(files);
}

const struct agent_file *agent_files_compress(struct agent_files *files, size_t number)
{
    enum {
        GZIP_HEADER = 16,
        SIZE_LINE = 11
    };
    struct agent_file *file = &files->list[number];
    if (file->message)
        return file;
    z_stream stream = {.next_in = (Bytef *)file->bytes, .avail_in = (uInt)file->size};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + GZIP_HEADER, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        abort();
    stream.avail_out = (uInt)deflateBound(&stream, file->size);
    file->message = xcalloc(SIZE_LINE + stream.avail_out, 1);
    stream.next_out = (Bytef *)file->message + SIZE_LINE;
    deflate(&stream, Z_FINISH);
    snprintf(file->message, SIZE_LINE, "%010lu", stream.total_out);
    file->message[SIZE_LINE - 1] = '\n';
    file->message_size = SIZE_LINE + stream.total_out;
    deflateEnd(&stream);
    return file;
}

void agent_files_clear(struct agent_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        free(files->list[i].name);
        free(files->list[i].bytes);
        free(files->list[i].message);
    }
    free(files->list);
    files->list = NULL;
    files->count = 0;
}
