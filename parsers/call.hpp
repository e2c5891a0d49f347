#pragma once

namespace slurmtopo {

/// A PEGTL action that hands the matched text to a member function of the parser's state.
template <auto Take>
struct Call {
  static void apply(const auto& in, auto& state) { (state.*Take)(in.string_view()); }
};

}  // namespace slurmtopo
