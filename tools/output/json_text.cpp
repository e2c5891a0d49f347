#include "tools/output/json_text.hpp"

#include <nlohmann/json.hpp>

namespace slurmtopo {

Json json_object(std::size_t members) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(members);
  return object;
}

std::string json_text(const Json& document) {
  return document.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace slurmtopo
