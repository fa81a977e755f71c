fabcheck_module(agent
  SOURCES agent.c claim.c lookout.c nursery.c placement.c session.c stdio.c supervisor.c worker.c
  USES control stock suite)
