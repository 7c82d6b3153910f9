# Each folder is one library, and depends only on those before it.
add_subdirectory(base)
