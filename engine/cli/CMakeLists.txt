add_executable(fabcheck
  agent.c as.c doctor.c keygen.c lab.c main.c options.c plan.c plan_hosts.c recording.c report.c
  plan_input.c run.c scenario_path.c tests.c host_selection.c host_selection_agents.c host_selection_lab.c)
target_link_libraries(fabcheck PRIVATE controller lab)
target_compile_definitions(fabcheck PRIVATE FABCHECK_DATA_DIR="${FABCHECK_DATA_DIR}")
set_target_properties(fabcheck PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
install(TARGETS fabcheck RUNTIME DESTINATION bin)
