#include "parsers/inventory/csv.hpp"

#include <algorithm>
#include <tao/pegtl.hpp>

#include "model/base/text.hpp"

namespace slurmtopo::inventory {
namespace {
namespace csv {

namespace pegtl = tao::pegtl;

struct State {
  char separator = ',';
  CsvRow row;
  std::string cell;
};

struct Separator {
  using rule_t = Separator;          // NOLINT(readability-identifier-naming): PEGTL's name
  using subs_t = pegtl::empty_list;  // NOLINT(readability-identifier-naming): PEGTL's name

  template <pegtl::apply_mode, pegtl::rewind_mode, template <class...> class,
            template <class...> class, class Input>
  static bool match(Input& in, State& state) {
    if (in.empty()) return false;
    if (in.peek_char() != state.separator && (state.separator != ' ' || in.peek_char() != '\t')) {
      return false;
    }
    in.bump();
    return true;
  }
};

using Quote = pegtl::one<'"'>;
using Spaces = pegtl::star<pegtl::one<' '>>;
struct RowEnd : pegtl::sor<pegtl::string<'\r', '\n'>, pegtl::one<'\r', '\n'>, pegtl::eof> {};
struct QuotedText : pegtl::plus<pegtl::not_one<'"'>> {};
struct DoubledQuote : pegtl::seq<Quote, Quote> {};
struct Unclosed : pegtl::eof {};
struct Quoted : pegtl::seq<Spaces, Quote, pegtl::star<pegtl::sor<QuotedText, DoubledQuote>>,
                           pegtl::sor<Quote, Unclosed>> {};
struct BareText : pegtl::until<pegtl::at<pegtl::sor<Separator, RowEnd>>> {};
struct Cell : pegtl::seq<pegtl::opt<Quoted>, BareText> {};
struct Row : pegtl::seq<pegtl::list<Cell, Separator>, RowEnd> {};

/// Spreadsheets and web pages pad with no-break spaces too.
std::string_view trim_cell(std::string_view cell) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  for (cell = trim(cell); cell.starts_with(no_break_space);) cell = trim(cell.substr(2));
  while (cell.ends_with(no_break_space)) cell = trim(cell.substr(0, cell.size() - 2));
  return cell;
}

struct Append {
  static void apply(const auto& in, State& state) { state.cell += in.string_view(); }
};

template <class Rule>
struct Action : pegtl::nothing<Rule> {};
template <>
struct Action<QuotedText> : Append {};
template <>
struct Action<BareText> : Append {};
template <>
struct Action<DoubledQuote> {
  static void apply0(State& state) { state.cell += '"'; }
};
template <>
struct Action<Unclosed> {
  static void apply0(State& state) { state.row.is_broken = true; }
};
template <>
struct Action<Cell> {
  static void apply0(State& state) {
    constexpr std::size_t most_columns = 16384;  // As many as a spreadsheet has.
    if ((state.separator != ' ' || !state.cell.empty()) && state.row.cells.size() < most_columns) {
      state.row.cells.emplace_back(trim_cell(state.cell));
    }
    state.cell.clear();
  }
};

}  // namespace csv
}  // namespace

void for_each_csv_row(std::string_view text, char separator,
                      const std::function<bool(const CsvRow&)>& visit) {
  csv::pegtl::memory_input<csv::pegtl::tracking_mode::lazy> in(text, "");
  csv::State state{.separator = separator};
  auto& [cells, line, is_broken] = state.row;
  while (!in.empty()) {
    const char* start = in.current();
    csv::pegtl::parse<csv::Row, csv::Action>(in, state);
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (!cells.empty() && !visit(state.row)) return;
    line += std::max(1U, static_cast<std::uint32_t>(std::count(start, in.current(), '\n')));
    cells.clear();
  }
}

}  // namespace slurmtopo::inventory
