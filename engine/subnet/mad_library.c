#include "subnet/mad_library.h"

#include <dlfcn.h>

/* The other two libraries are among what it needs, so dlsym() looks in them too. */
bool mad_library_load(struct mad_library *library, struct error *error)
{
    void *handle = dlopen("libibnetdisc.so.5", RTLD_NOW);
    bool is_whole = handle != NULL;
#define LOAD(name) is_whole = is_whole && (*(void **)&library->name = dlsym(handle, #name));
    MAD_CALLS(LOAD)
#undef LOAD
    if (is_whole)
        return true;
    error_set(error, CAUSE_UNSUPPORTED, "%s", dlerror());
    error_advise(error, "Install libibnetdisc5 on one host of each subnet; on Red Hat and SUSE, "
                        "infiniband-diags.");
    return false;
}
