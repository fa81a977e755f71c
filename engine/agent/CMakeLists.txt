fabcheck_module(agent
  SOURCES agent.c claim.c nursery.c placement.c session.c stdio.c supervisor.c worker.c
  USES control stock suite)
