# What is installed beside the program, and the packages. The tree is relocatable.
set(source "${PROJECT_SOURCE_DIR}")
# The manual keeps its place among the files that it links to.
install(DIRECTORY "${source}/scenarios" "${source}/schemas" "${source}/docs"
        DESTINATION "${FABCHECK_DATA_DIR}")
install(FILES "${source}/README.md" DESTINATION "${FABCHECK_DATA_DIR}")
install(DIRECTORY "${source}/ci/recipes" DESTINATION "${FABCHECK_DATA_DIR}/ci" USE_SOURCE_PERMISSIONS)
install(FILES "${source}/ci/Containerfile" DESTINATION "${FABCHECK_DATA_DIR}/ci")
install(PROGRAMS "${source}/ci/fabcheck-rxe" DESTINATION bin)
install(FILES fabcheck.1 DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME fabcheck)
install(FILES fabcheck-agent.service DESTINATION lib/systemd/system)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The fabcheck project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "RDMA fabric validation harness")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs the tests of rdma-core and perftest on both sides at once, compares every\n\
byte, names the cause of each failure, and writes JSON, JUnit and HTML reports.")
set(CPACK_PACKAGE_FILE_NAME "fabcheck-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libibverbs only recommends them, and finds no device without.
set(CPACK_DEBIAN_PACKAGE_DEPENDS ibverbs-providers)
# The first is for asking InfiniBand, and the rest for the lab.
# No kernel is among them: installing one would change how the machine boots.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "libibnetdisc5, qemu-system-x86, busybox-static | busybox, iproute2, kmod, xz-utils, zstd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openssh-client, rdma-core")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    "${CMAKE_CURRENT_SOURCE_DIR}/debian/postinst" "${CMAKE_CURRENT_SOURCE_DIR}/debian/prerm")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
if(FABCHECK_PORTABLE)
  install(DIRECTORY "${FABCHECK_PORTABLE}/" DESTINATION . USE_SOURCE_PERMISSIONS)
  set(CPACK_GENERATOR RPM TGZ)
  set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
  set(CPACK_RPM_PACKAGE_DESCRIPTION "${CPACK_PACKAGE_DESCRIPTION}")
  # Found by itself, each shipped library would be offered to other packages.
  set(CPACK_RPM_PACKAGE_AUTOREQPROV OFF)
  set(CPACK_RPM_PACKAGE_REQUIRES "libc.so.6(GLIBC_2.28)(64bit), \
libibverbs.so.1(IBVERBS_1.11)(64bit), librdmacm.so.1()(64bit)")
  set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none")
  set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
      /usr/lib/systemd /usr/lib/systemd/system /usr/share/man /usr/share/man/man1
      /usr/share/bash-completion /usr/share/bash-completion/completions)
endif()
include(CPack)
