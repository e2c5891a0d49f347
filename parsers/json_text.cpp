#include "parsers/json_text.hpp"

#include <nlohmann/json.hpp>

namespace slurmtopo {

std::string json_text(const Json& document) {
  return document.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace slurmtopo
