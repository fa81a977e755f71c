fabcheck_module(agent
  SOURCES agent.c claim.c port_check.c session_spawner.c placement.c session.c stdio.c supervisor.c worker.c
  USES control stock suite)
