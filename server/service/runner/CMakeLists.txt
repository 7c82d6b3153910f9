# Where a job runs: in this process, or in p2o-worker. Free of gRPC, like jobs/.
p2o_library(runner PUBLIC p2o_job)
