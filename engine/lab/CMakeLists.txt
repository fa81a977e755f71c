fabcheck_module(lab
  SOURCES capture.c exec_client.c exec_server.c exec_stream.c fault.c fault_syntax.c guest.c image.c
          daemon.c kernel.c lab.c roce.c network.c
  USES control PkgConfig::zlib)
fabcheck_embed(lab build_image_script "${CMAKE_CURRENT_SOURCE_DIR}/scripts/build-image.sh")
fabcheck_embed(lab boot_script "${CMAKE_CURRENT_SOURCE_DIR}/scripts/boot.sh")
fabcheck_embed(lab serve_script "${CMAKE_CURRENT_SOURCE_DIR}/scripts/serve.sh")

install(PROGRAMS scripts/fabcheck-fetch-kernel DESTINATION bin)
configure_file(scripts/fabcheck-fetch-kernel "${PROJECT_BINARY_DIR}/bin/fabcheck-fetch-kernel"
               COPYONLY)
