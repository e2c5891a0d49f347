#include "parsers/inventory/json_scan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <tao/pegtl/contrib/json.hpp>

#include "model/base/error.hpp"
#include "model/base/limits.hpp"
#include "model/base/text.hpp"
#include "parsers/inventory/json_input.hpp"

namespace slurmtopo::inventory {
namespace {
namespace json_scanning {

namespace pegtl = tao::pegtl;
namespace json = pegtl::json;

/// Where the parser is, in terms of the query.
struct Scanner {
  JsonInput* input;
  const JsonQuery* query;
  const std::function<void(const JsonRecord&)>* visit;
  JsonRecord record;
  /// Those of the document, or inside a record those of its fields.
  const JsonPaths* paths;
  /// Of the value at hand, and of the object around it.
  JsonPaths::Node node = JsonPaths::root;
  JsonPaths::Node object = JsonPaths::nowhere;
  /// Whether the value at hand is an element of a list.
  bool is_in_list = false;
  std::size_t depth = 0;
  std::string decoded;

  [[nodiscard]] bool is_in_record() const { return paths == &query->fields; }
};

[[noreturn]] void refuse(const JsonInput& in, std::string_view message, std::string help) {
  const Position at = in.place();
  throw Error(fmt::format("{}:{}:{}: {}", in.name(), at.line, at.column, message), std::move(help));
}

[[noreturn]] void refuse_syntax(JsonInput& in, std::string_view expected) {
  in.return_to_failure();
  if (in.empty()) {
    refuse(in, "broken JSON: it ends too early", "the file is cut short: save the list again");
  }
  refuse(in, fmt::format("broken JSON: expected {}, not {}", expected, quote({in.current(), 1})),
         "save the command's output again, with nothing else in the file");
}

/// Matches the inside of a string, and says whether it has escapes.
bool match_letters(JsonInput& in) {
  in.settle();
  bool has_escapes = false;
  for (in.skip_plain_letters(); in.empty() || in.peek_char() != '"'; in.skip_plain_letters()) {
    const std::size_t start = in.iterator();
    const bool is_escape = !in.empty() && in.peek_char() == '\\';
    if (!pegtl::parse<json::char_>(in)) refuse_syntax(in, "UTF-8 text or an escape");
    if (!is_escape) in.count_as_one_column(in.iterator() - start);
    has_escapes = has_escapes || is_escape;
  }
  return has_escapes;
}

std::string_view decode(const JsonInput& in, Scanner& scanner) {
  const auto text = nlohmann::json::parse(fmt::format("\"{}\"", in.since_settled()), nullptr,
                                          /*allow_exceptions=*/false);
  if (!text.is_string()) {
    refuse(in, "broken JSON: a string holds half of a surrogate pair", "save the list again");
  }
  return scanner.decoded = text.get<std::string>();
}

void take(const JsonInput& in, Scanner& scanner, std::string_view text) {
  if (scanner.is_in_record()) {
    if (scanner.record.values().size() == limits::names) {
      refuse(in, "one machine has more than " + counted(limits::names, "value"),
             "this is not a list of machines: check the file");
    }
    scanner.record.add(scanner.node, text);
  } else if (!text.empty() && !scanner.is_in_list) {
    refuse(in, "a page token is left over, so the list is not complete",
           "fetch every page, such as with --all or without a limit on items");
  }
}

template <class Rule>
struct Action : pegtl::nothing<Rule> {};

/// Leaves the matching of a rule to `scan` of its action, which may call the grammar's own.
struct TakeOver : pegtl::maybe_nothing {
  template <class Rule, pegtl::apply_mode A, pegtl::rewind_mode M,
            template <class...> class Actions, template <class...> class Control>
  static bool match(JsonInput& in, Scanner& scanner) {
    return Actions<Rule>::scan(
        in, scanner, [&] { return pegtl::match<Rule, A, M, Actions, Control>(in, scanner); });
  }
};

template <>
struct Action<json::ws> : TakeOver {
  static bool scan(JsonInput& in, Scanner& /*scanner*/, auto /*grammar*/) {
    return in.may_be_at_white_space() && in.skip_white_space();
  }
};

template <>
struct Action<json::key_content> : TakeOver {
  static bool scan(JsonInput& in, Scanner& scanner, auto /*grammar*/) {
    const bool has_escapes = match_letters(in);
    scanner.node = JsonPaths::nowhere;
    if (scanner.object == JsonPaths::nowhere) return true;
    scanner.node = scanner.paths->member(scanner.object,
                                         has_escapes ? decode(in, scanner) : in.since_settled());
    if (scanner.is_in_record()) scanner.record.see(scanner.node);
    return true;
  }
};

template <>
struct Action<json::string_content> : TakeOver {
  static bool scan(JsonInput& in, Scanner& scanner, auto /*grammar*/) {
    const bool has_escapes = match_letters(in);
    if (scanner.paths->ends_a_path(scanner.node)) {
      take(in, scanner, has_escapes ? decode(in, scanner) : in.since_settled());
    }
    return true;
  }
};

template <>
struct Action<json::number> : TakeOver {
  static bool scan(JsonInput& in, Scanner& scanner, auto grammar) {
    in.settle();
    if (!grammar()) return false;
    if (scanner.is_in_record() && scanner.paths->ends_a_path(scanner.node)) {
      take(in, scanner, in.since_settled());
    }
    return true;
  }
};

bool match_nested(const JsonInput& in, Scanner& scanner, auto grammar) {
  if (++scanner.depth > limits::nesting) {
    refuse(in, fmt::format("the JSON is nested more than {} deep", limits::nesting),
           "this is not a list of machines: check the file");
  }
  const bool matches = grammar();
  --scanner.depth;
  return matches;
}

template <>
struct Action<json::array_content> : TakeOver {
  static bool scan(JsonInput& in, Scanner& scanner, auto grammar) {
    const JsonPaths::Node list = scanner.node;
    const bool was_in_list = scanner.is_in_list;
    scanner.node = scanner.paths->element(list);
    scanner.is_in_list = true;
    const bool matches = match_nested(in, scanner, grammar);
    scanner.node = list;
    scanner.is_in_list = was_in_list;
    return matches;
  }
};

template <>
struct Action<json::object_content> : TakeOver {
  static bool scan(JsonInput& in, Scanner& scanner, auto grammar) {
    const JsonPaths::Node node = scanner.node;
    const JsonPaths::Node outer = scanner.object;
    const bool is_in_list = std::exchange(scanner.is_in_list, false);
    const bool is_record = is_in_list && !scanner.is_in_record() &&
                           (node == JsonPaths::nowhere ? scanner.query->takes_any_list
                                                       : scanner.paths->ends_a_path(node));
    scanner.object = is_record ? JsonPaths::root : node;
    if (is_record) {
      scanner.paths = &scanner.query->fields;
      scanner.record.start(in.place().line);
    }
    const bool matches = match_nested(in, scanner, grammar);
    if (is_record) {
      (*scanner.visit)(scanner.record);
      scanner.paths = &scanner.query->document;
    }
    scanner.node = node;
    scanner.object = outer;
    scanner.is_in_list = is_in_list;
    return matches;
  }
};

/// Where one of these rules fails, nothing else can match. So the parser never backs up far.
template <class Rule>
constexpr const char* expected = nullptr;
template <>
constexpr const char* expected<json::text> = "a value";
template <>
constexpr const char* expected<json::member_value> = "a value";
template <>
constexpr const char* expected<json::next_array_element> = "a value";
template <>
constexpr const char* expected<json::next_member> = "a key in double quotes";
template <>
constexpr const char* expected<json::name_separator> = "':'";
template <>
constexpr const char* expected<json::end_array> = "',' or ']'";
template <>
constexpr const char* expected<json::end_object> = "',' or '}'";
template <>
constexpr const char* expected<pegtl::eof> = "the end";

template <class Rule>
struct Control : pegtl::normal<Rule> {
  static void failure(const JsonInput& /*in*/, Scanner& scanner) {
    if constexpr (expected<Rule> != nullptr) refuse_syntax(*scanner.input, expected<Rule>);
  }
};

}  // namespace json_scanning
}  // namespace

void JsonRecord::start(std::uint32_t line) {
  line_ = line;
  count_ = 0;
  std::ranges::fill(is_seen_, 0);
}

void JsonRecord::add(JsonPaths::Node field, std::string_view text) {
  if (count_ == values_.size()) values_.emplace_back();
  values_[count_].field = field;
  values_[count_++].text = text;
}

JsonPaths::Node JsonPaths::child(Node node, std::string_view word) const {
  for (const auto& [name, next] : nodes_[node].members) {
    if (name == word) return next;
  }
  return nowhere;
}

JsonPaths::Node JsonPaths::member(Node node, std::string_view key) const {
  for (std::size_t dot = 0; (dot = key.find('.')) != std::string_view::npos;) {
    node = child(node, key.substr(0, dot));
    key.remove_prefix(dot + 1);
  }
  return child(node, key);
}

JsonPaths::Node JsonPaths::add(std::string_view path) {
  Node node = root;
  for (const std::string_view word : split(path, ".[")) {
    const bool is_element = word == "]";
    Node next = is_element ? element(node) : child(node, word);
    if (next == nowhere) {
      next = static_cast<Node>(nodes_.size());
      nodes_.emplace_back();
      if (is_element) {
        nodes_[node].element = next;
      } else {
        nodes_[node].members.emplace_back(word, next);
      }
    }
    node = next;
  }
  nodes_[node].ends_a_path = true;
  return node;
}

void scan_json(ByteWindow& window, std::size_t start, const JsonQuery& query,
               const std::function<void(const JsonRecord&)>& visit) {
  using namespace json_scanning;
  JsonInput in(window, start);
  Scanner scanner{&in, &query, &visit, JsonRecord(query.fields), &query.document};
  pegtl::parse<pegtl::seq<json::text, pegtl::eof>, Action, Control>(in, scanner);
}

}  // namespace slurmtopo::inventory
