#include "verify/readable_file.h"

#include "engine/base/error.h"

namespace p2o::verify {

std::ifstream OpenReadable(const std::filesystem::path& path) {
  const std::string name = Quoted(path.native());
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(path, ignored);
  if (status.type() == std::filesystem::file_type::not_found)
    throw Error(Reason::kPathNotFound, "there is no " + name, "Check the path.");
  std::ifstream file;
  if (is_regular_file(status)) file.open(path, std::ios::binary);  // Opening a pipe would wait.
  if (!file.is_open()) {
    throw Error(Reason::kUnreadableFile, name + " is not a file that can be read",
                "Check the path and its permissions.");
  }
  return file;
}

}  // namespace p2o::verify
