#include "lab/image.h"

#include <fts.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/process.h"

/* The files in scripts/, embedded by the build. */
extern const char build_image_script[], boot_script[], serve_script[];

static uLong hash_text(uLong sum, const char *text)
{
    return crc32(sum, (const Bytef *)text, (uInt)strlen(text));
}

static uLong hash_file(uLong sum, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    /* A copy can keep a file's size and its time of modification, but not that of its change. */
    int64_t facts[] = {status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return crc32(hash_text(sum, path), (const Bytef *)facts, sizeof(facts));
}

/* Of all its files, in any order. `build` and `source` lead to the kernel's whole source tree. */
static uLong hash_modules(char *folder)
{
    uLong sum = 0;
    FTS *tree = or_abort(fts_open((char *[]){folder, NULL}, FTS_LOGICAL, NULL));
    for (FTSENT *entry; (entry = fts_read(tree));) {
        if (entry->fts_level == 1 &&
            (strcmp(entry->fts_name, "build") == 0 || strcmp(entry->fts_name, "source") == 0))
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F)
            sum = (sum + hash_file(0, entry->fts_path)) & UINT32_MAX;
    }
    fts_close(tree);
    return sum;
}

/* Changes when anything that goes into the image does. */
static uLong fingerprint(const struct kernel *kernel, const char *busybox)
{
    char *modules = xasprintf("%s/lib/modules/%s", kernel->root, kernel->release);
    uLong sum = hash_text(hash_text(hash_text(0, build_image_script), boot_script), serve_script);
    sum = hash_file(hash_file(sum ^ hash_modules(modules), kernel->image), busybox);
    free(modules);
    return sum;
}

static bool build(const char *path, const struct kernel *kernel, const char *busybox,
                  struct error *error)
{
    int fd;
    pid_t builder = process_fork_linked("fabcheck-image", SIGTERM, &fd, error);
    if (builder < 0)
        return false;
    if (builder == 0) {
        dup2(fd, STDOUT_FILENO);
        dup2(fd, STDERR_FILENO);
        process_exec((const char *[]){"/bin/sh", "-c", build_image_script, "build-image", path,
                                      kernel->root, kernel->release, busybox, boot_script,
                                      serve_script, kernel->image, NULL});
    }

    char *output_text = NULL;
    FILE *output = or_abort(fdopen(fd, "r"));
    ssize_t length = getdelim(&output_text, &(size_t){0}, '\0', output);
    fclose(output);
    int status = -1;
    waitpid(builder, &status, 0);
    if (status != 0)
        error_set(error, CAUSE_UNKNOWN, "cannot build the lab's image: %.*s",
                  length > 0 ? (int)length - 1 : 0, length > 0 ? output_text : "");
    free(output_text);
    return status == 0;
}

char *image_obtain(const struct kernel *kernel, const char *busybox, struct error *error)
{
    char *cache = cache_folder(), *folder = xasprintf("%s/images", cache);
    char *path = xasprintf("%s/%s-%08lx", folder, kernel->release, fingerprint(kernel, busybox));
    if (access(path, R_OK) != 0 &&
        !(file_make_folders(folder, error) && build(path, kernel, busybox, error))) {
        free(path);
        path = NULL;
    }
    free(folder);
    free(cache);
    return path;
}
