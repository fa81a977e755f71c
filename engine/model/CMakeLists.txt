fabcheck_module(model
  SOURCES address.c applied.c counter.c probe_result.c host.c worker_job.c journal.c journal_record.c journal_reader.c run_summary.c metrics.c outcome.c pair_pattern.c param.c
          params.c step_value.c peers.c reading.c result.c shape.c
  USES base)
