p2o_test(jobs_test p2o_job p2o_jobs p2o_machine)
