#include "parsers/hardware/index_list.hpp"

#include "model/gpu/cores.hpp"
#include "parsers/hardware/index_list_grammar.hpp"

namespace slurmtopo {
namespace index_list_grammar {
namespace {

struct Whole
    : pegtl::seq<pegtl::sor<List, pegtl::seq<pegtl::one<'['>, List, pegtl::one<']'>>>, pegtl::eof> {
};

template <class Rule>
struct Collect {};

template <>
struct Collect<Range> {
  template <class Input>
  static bool apply(const Input& input, std::vector<NodeSet::Run>& runs) {
    const auto ends = split(input.string_view(), "-");
    const auto first = parse_decimal(ends.front());
    const auto last = parse_decimal(ends.back());
    if (!first || !last || *first > *last || *last > most_cpus) return false;
    runs.push_back({static_cast<NodeId>(*first), static_cast<NodeId>(*last + 1)});
    return true;
  }
};

}  // namespace
}  // namespace index_list_grammar

std::optional<NodeSet> parse_index_list(std::string_view text) {
  std::vector<NodeSet::Run> runs;
  tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy> input(text.data(), text.size(), "");
  if (!tao::pegtl::parse<index_list_grammar::Whole, index_list_grammar::Collect>(input, runs)) {
    return std::nullopt;
  }
  return NodeSet(std::move(runs));
}

}  // namespace slurmtopo
