# From the lowest folder to the highest; docs/design.md says what each is for.
foreach(folder base model rdma subnet traffic suite stock control lab agent diagnosis plan controller cli)
  add_subdirectory(${folder})
endforeach()
