fabcheck_module(plan
  SOURCES command_line.c host_list.c pairing.c plan.c problems.c rails.c scenario.c schema.c
          settings.c yaml_tree.c
  USES suite PkgConfig::yaml)
