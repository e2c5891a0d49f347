#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parsers/inventory/byte_window.hpp"

namespace slurmtopo::inventory {

/// Paths such as `status.ports[].id`, merged into a tree. A key may hold dots itself, as
/// Kubernetes' labels do, and needs no quoting.
class JsonPaths {
 public:
  using Node = std::uint32_t;
  static constexpr Node nowhere = 0;
  static constexpr Node root = 1;

  /// Gives the node at the end of the path.
  Node add(std::string_view path);

  [[nodiscard]] Node member(Node node, std::string_view key) const;
  [[nodiscard]] Node element(Node node) const { return nodes_[node].element; }
  [[nodiscard]] bool ends_a_path(Node node) const { return nodes_[node].ends_a_path; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }

 private:
  struct Branches {
    std::vector<std::pair<std::string, Node>> members;
    Node element = nowhere;
    bool ends_a_path = false;
  };
  [[nodiscard]] Node child(Node node, std::string_view word) const;

  std::vector<Branches> nodes_ = std::vector<Branches>(2);
};

/// The wanted strings and numbers of one record.
class JsonRecord {
 public:
  struct Value {
    JsonPaths::Node field = JsonPaths::nowhere;
    std::string text;
  };

  explicit JsonRecord(const JsonPaths& fields) : is_seen_(fields.size()) {}

  void start(std::uint32_t line);
  void see(JsonPaths::Node field) { is_seen_[field] = 1; }
  void add(JsonPaths::Node field, std::string_view text);

  [[nodiscard]] std::uint32_t line() const { return line_; }
  /// Whether the key is there, whatever its value.
  [[nodiscard]] bool has(JsonPaths::Node field) const { return is_seen_[field] != 0; }
  /// In the order of the file.
  [[nodiscard]] std::span<const Value> values() const { return {values_.data(), count_}; }

 private:
  std::uint32_t line_ = 0;
  std::vector<std::uint8_t> is_seen_;
  /// Those past `count_` keep their memory for the next record.
  std::vector<Value> values_;
  std::size_t count_ = 0;
};

struct JsonQuery {
  /// From the top of the document. An object at the end of a path is a record; a string there is
  /// a page token.
  JsonPaths document;
  /// Whether the objects of any other outermost list are records too.
  bool takes_any_list = true;
  /// From the top of a record.
  JsonPaths fields;
};

/// Checks a whole document in one pass, from offset `start`, and hands over its records. Broken
/// JSON and a page token are each an `Error` with line and column.
void scan_json(ByteWindow& window, std::size_t start, const JsonQuery& query,
               const std::function<void(const JsonRecord&)>& visit);

}  // namespace slurmtopo::inventory
