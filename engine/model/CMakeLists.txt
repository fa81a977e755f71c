fabcheck_module(model
  SOURCES address.c counter.c probe_result.c host.c worker_job.c journal.c journal_reader.c outcome.c param.c
          params.c peers.c shape.c
  USES base)
