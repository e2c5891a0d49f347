#include "parsers/hardware/readers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tao/pegtl.hpp>

#include "model/base/error.hpp"
#include "parsers/call.hpp"

namespace slurmtopo {
namespace cpu_table_grammar {
namespace {

namespace pegtl = tao::pegtl;

struct Blanks : pegtl::star<pegtl::one<' ', '\t', '\r'>> {};
struct LineEnd : pegtl::seq<Blanks, pegtl::eolf> {};
struct Title : pegtl::star<pegtl::sor<pegtl::alnum, pegtl::one<':'>>> {};
/// The last of the comments at the top.
struct Header
    : pegtl::seq<pegtl::one<'#'>, Blanks, Title, pegtl::plus<pegtl::one<','>, Title>, LineEnd> {};
struct Row
    : pegtl::seq<pegtl::at<pegtl::digit>,
                 pegtl::list<pegtl::star<pegtl::sor<pegtl::alnum, pegtl::one<':', '-', '.'>>>,
                             pegtl::one<','>>,
                 LineEnd> {};
struct Line : pegtl::seq<Blanks, pegtl::sor<Header, Row, pegtl::until<pegtl::eolf>>> {};
struct Text : pegtl::seq<pegtl::opt<pegtl::utf8::bom>, pegtl::until<pegtl::eof, Line>> {};

struct Lines {
  /// What `lscpu -p` prints first, for output whose comments were removed.
  std::string_view header = "CPU,Core,Socket,Node";
  std::vector<std::string_view> rows;

  void take_header(std::string_view line) { header = trim(line.substr(1)); }
  void take_row(std::string_view line) { rows.push_back(trim(line)); }
};

template <class Rule>
struct Collect {};
template <>
struct Collect<Header> : Call<&Lines::take_header> {};
template <>
struct Collect<Row> : Call<&Lines::take_row> {};

struct Place {
  std::optional<std::uint32_t> cpu;
  std::optional<std::uint32_t> core;
  std::optional<std::uint32_t> socket;
  std::optional<std::uint32_t> node;
};

std::string_view take_cell(std::string_view& line) {
  const std::string_view cell = line.substr(0, line.find(','));
  line.remove_prefix(std::min(cell.size() + 1, line.size()));
  return cell;
}

Place place_of(std::string_view row, std::string_view header) {
  Place place;
  while (!row.empty() && !header.empty()) {
    const std::string title = to_lower(take_cell(header));
    const auto number = parse_decimal(take_cell(row));
    if (!number || *number > most_cpus) continue;
    if (title == "cpu") place.cpu = *number;
    if (title == "core") place.core = *number;
    if (title == "socket" || title == "cluster") place.socket = *number;
    if (title == "node") place.node = *number;
  }
  return place;
}

/// Slurm counts cores in hwloc's order: sockets, their NUMA nodes and their cores, each by its
/// lowest CPU number.
CpuTable in_slurm_order(const std::map<std::uint32_t, Place>& places) {
  using Part = std::pair<std::optional<std::uint32_t>, std::optional<std::uint32_t>>;
  std::map<std::optional<std::uint32_t>, std::uint32_t> sockets;
  std::map<Part, std::uint32_t> numa_nodes;
  std::map<Part, std::uint32_t> cores;
  std::map<std::array<std::uint32_t, 3>, std::vector<std::uint32_t>> threads;
  for (const auto& [cpu, place] : places) {
    threads[{sockets.try_emplace(place.socket, cpu).first->second,
             numa_nodes.try_emplace({place.socket, place.node}, cpu).first->second,
             cores.try_emplace({place.socket, place.core}, cpu).first->second}]
        .push_back(cpu);
  }
  CpuTable table;
  for (const auto& [order, cpus] : threads) {
    for (const std::uint32_t cpu : cpus) table.cpus[cpu] = {table.cores, places.at(cpu).node};
    ++table.cores;
  }
  return table;
}

}  // namespace
}  // namespace cpu_table_grammar

std::optional<CpuTable> parse_cpu_table(std::string_view text, std::string_view origin) {
  namespace grammar = cpu_table_grammar;
  grammar::Lines lines;
  tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy> input(text.data(), text.size(), "");
  tao::pegtl::parse<grammar::Text, grammar::Collect>(input, lines);
  if (lines.rows.empty()) return std::nullopt;
  std::map<std::uint32_t, grammar::Place> places;
  for (const std::string_view row : lines.rows) {
    const grammar::Place place = grammar::place_of(row, lines.header);
    if (!place.cpu || !place.core || !place.socket) {
      throw Error(fmt::format("{}: the row {} lacks its CPU, core or socket", origin, quote(row)),
                  "save the output of 'lscpu -p', with no list of columns");
    }
    if (!places.try_emplace(*place.cpu, place).second) {
      throw Error(
          fmt::format("{} lists CPU {} twice", origin, *place.cpu),
          "save one node a file, or collect them with pdsh or clush, which label each line");
    }
  }
  return grammar::in_slurm_order(places);
}

}  // namespace slurmtopo
