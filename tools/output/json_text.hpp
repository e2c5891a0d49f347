#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace slurmtopo {

/// Keeps members in the order in which they were added.
using Json = nlohmann::ordered_json;

/// An object with room for `members`. One that outgrows its room copies every member, in depth.
Json json_object(std::size_t members);

/// Indented ASCII with a final line break; bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& document);

}  // namespace slurmtopo
