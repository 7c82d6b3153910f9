p2o_library(sources PUBLIC p2o_archive p2o_checkpoint p2o_report PRIVATE p2o_metadata utf8_range::utf8_validity)
