#include "model/gpu/gpu_model.hpp"

#include <algorithm>
#include <array>

#include "model/base/text.hpp"

namespace slurmtopo {
namespace {

constexpr std::string_view name_separators = "_-. ";

bool is_number_of(std::string_view word, std::string_view unit) {
  return word.ends_with(unit) && parse_decimal(word.substr(0, word.size() - unit.size()));
}

bool is_gpu_vendor(std::string_view word) {
  constexpr std::array<std::string_view, 8> vendors{"nvidia", "tesla",  "geforce",  "quadro",
                                                    "amd",    "radeon", "instinct", "intel"};
  return std::ranges::find(vendors, word) != vendors.end();
}

}  // namespace

std::string plain_spelling(std::string_view name) {
  std::string plain;
  for (const std::string_view word : split(name, name_separators)) {
    if (!plain.empty() && is_digit(plain.back()) && is_digit(word.front())) plain += '_';
    plain += to_lower(word);
  }
  return plain;
}

std::string gpu_model_key(std::string_view type) {
  const std::string lower = to_lower(type);
  const bool is_slice = is_mig_profile(lower);
  std::string model;
  std::string bus;
  std::string memory;
  for (const std::string_view word : split(lower, name_separators)) {
    if (is_number_of(word, "gb") || (is_number_of(word, "g") && !is_slice)) {
      memory += word.substr(0, word.find('g') + 1);
    } else if (word == "pcie" || word == "nvl" || word.starts_with("sxm")) {
      bus += word;
    } else if (!is_gpu_vendor(word)) {
      (model += word) += '_';
    }
  }
  // A type such as "nvidia" or "tesla" names no model, and is only itself.
  return model.empty() ? plain_spelling(type) : plain_spelling(model) + ' ' + bus + ' ' + memory;
}

bool is_mig_profile(std::string_view type) {
  const auto words = split(type, name_separators);
  return std::ranges::adjacent_find(words, [](std::string_view slices, std::string_view memory) {
           return is_number_of(slices, "g") && memory.find("gb") != std::string_view::npos;
         }) != words.end();
}

}  // namespace slurmtopo
