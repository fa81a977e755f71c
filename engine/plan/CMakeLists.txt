fabcheck_module(plan
  SOURCES baseline.c command_line.c host_list.c inventory.c known_failures.c pair_list.c pairing.c
          pairing_add.c pairing_pattern.c pairing_round_robin.c pairing_list.c as_args.c plan.c input_errors.c rails.c rerun.c scenario.c
          schema.c settings.c port_selection.c yaml_members.c yaml_tree.c
  USES suite PkgConfig::yaml)
