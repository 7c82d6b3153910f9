p2o_library(archive PUBLIC p2o_base PRIVATE LibArchive::LibArchive ZLIB::ZLIB)
