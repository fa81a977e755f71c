/* Stands in for libFuzzer: gives the target each file that is named. */
#include "base/file.h"
#include "base/units.h"
#include "fuzz.h"

int main(int argc, char **argv)
{
    REQUIRE(argc > 1);
    for (int i = 1; i < argc; i++) {
        size_t size;
        char *data = file_read(argv[i], MIB, &size, &(struct error){0});
        REQUIRE(data);
        printf("%s\n", argv[i]);
        fflush(stdout);
        LLVMFuzzerTestOneInput((const uint8_t *)data, size);
        free(data);
    }
    return 0;
}
