#include "parsers/topology/yaml_tree.hpp"

#include <fmt/format.h>
#include <yaml.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <unordered_map>

#include "model/base/text.hpp"
#include "parsers/conf/characters.hpp"

namespace slurmtopo {
namespace {

/// Slurm's limit, not ours: it allows a depth of 64, and counts each level of a file twice.
constexpr std::size_t deepest_yaml = 32;
/// Of "flat: y". A file that a NUL ends sooner than this is in another encoding.
constexpr std::size_t shortest_topology = 7;
constexpr std::string_view utf8_help = "save the file as plain text in UTF-8";

std::string_view yaml_chars(const yaml_char_t* chars) {
  // NOLINTNEXTLINE(*-reinterpret-cast): libyaml's text is unsigned
  return chars != nullptr ? reinterpret_cast<const char*>(chars) : "";
}

/// libyaml's events, with their places in bytes.
class YamlEvents {
 public:
  explicit YamlEvents(std::string_view content)
      : content_(content),
        byte_(content.starts_with(byte_order_mark) ? byte_order_mark.size() : 0) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    // NOLINTNEXTLINE(*-reinterpret-cast): libyaml's text is unsigned
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(content.data()),
                                 content.size());
  }
  YamlEvents(const YamlEvents&) = delete;
  YamlEvents& operator=(const YamlEvents&) = delete;
  YamlEvents(YamlEvents&&) = delete;
  YamlEvents& operator=(YamlEvents&&) = delete;
  ~YamlEvents() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  /// Null on a syntax error.
  const yaml_event_t* next() {
    yaml_event_delete(&event_);
    return yaml_parser_parse(&parser_, &event_) != 0 ? &event_ : nullptr;
  }

  /// Marks count characters. They come nearly in order, so one cursor serves them all.
  std::uint32_t offset_of(const yaml_mark_t& mark) {
    const auto is_inside_character = [this] {
      return byte_ < content_.size() && (static_cast<unsigned char>(content_[byte_]) >> 6U) == 2;
    };
    for (; character_ < mark.index && byte_ < content_.size(); ++character_) {
      ++byte_;
      while (is_inside_character()) ++byte_;
    }
    for (; character_ > mark.index && byte_ > 0; --character_) {
      --byte_;
      while (byte_ > 0 && is_inside_character()) --byte_;
    }
    return static_cast<std::uint32_t>(byte_);
  }

  [[nodiscard]] bool is_encoding_error() const { return parser_.error == YAML_READER_ERROR; }
  std::uint32_t error_offset() {
    if (!is_encoding_error()) return offset_of(parser_.problem_mark);
    return static_cast<std::uint32_t>(std::min(parser_.problem_offset, content_.size()));
  }
  [[nodiscard]] std::string_view error() const {
    return parser_.problem != nullptr ? parser_.problem : "out of memory";
  }

 private:
  std::string_view content_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::size_t byte_;
  std::size_t character_ = 0;
};

/// Slurm lets what a value already holds decide the meaning of an event. That only shows when a
/// key is repeated; to do the same is the way to predict what becomes of such a file.
class YamlTreeBuilder {
 public:
  YamlTreeBuilder(Sources& sources, FileId file)
      : sources_(&sources),
        file_(file),
        // Slurm ends the text at a NUL.
        content_(
            std::string_view(sources[file].content).substr(0, sources[file].content.find('\0'))),
        events_(content_) {}

  YamlTree build() {
    tree_.root.span = {file_, 0, 0};
    open_.push_back({&tree_.root});
    while (!open_.empty() && !tree_.fault) {
      const yaml_event_t* event = events_.next();
      if (event == nullptr) {
        refuse_syntax();
      } else if (event->type == YAML_STREAM_END_EVENT) {
        break;
      } else {
        take(*event);
      }
    }
    const bool is_cut_short = content_.size() < (*sources_)[file_].content.size();
    if (is_cut_short && (tree_.fault || content_.size() < shortest_topology)) {
      refuse({file_, 0, 0}, "the file has NUL bytes, as UTF-16 does", std::string(utf8_help));
    } else if (open_.empty() && !tree_.fault) {
      find_unread_text();
    }
    return std::move(tree_);
  }

 private:
  struct OpenValue {
    YamlNode* node = nullptr;
    bool is_flow = false;
    bool is_repeated = false;
    std::unordered_map<std::string_view, std::size_t> index_of_key;
  };

  Span span_of(const yaml_event_t& event) {
    Span span{file_, events_.offset_of(event.start_mark), events_.offset_of(event.end_mark)};
    while (span.end > span.begin && is_space(content_[span.end - 1])) --span.end;
    return span;
  }

  void refuse(Span span, std::string message, std::string help) {
    tree_.fault = {Problem::Kind::bad_yaml, span, std::move(message), std::move(help)};
  }

  /// libyaml takes a no-break space or a long dash for a letter, and fails some words later.
  [[nodiscard]] std::optional<Problem> lookalike_before(std::uint32_t offset) const {
    const std::size_t start = content_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    const std::size_t begin =
        std::max<std::size_t>(start, sources_->line_at(file_, last_scalar_).begin);
    const std::string_view lines = content_.substr(0, content_.find('\n', offset));
    std::vector<Span> parts;
    for (const std::string_view line : split(lines.substr(std::min(begin, lines.size())), "\n")) {
      const auto at = static_cast<std::uint32_t>(line.data() - content_.data());
      parts.push_back(
          {file_, at, at + static_cast<std::uint32_t>(std::min(line.find('#'), line.size()))});
    }
    return find_lookalikes(*sources_, parts);
  }

  void refuse_syntax() {
    const std::uint32_t offset = events_.error_offset();
    if (const auto odd = events_.is_encoding_error() ? std::nullopt : lookalike_before(offset)) {
      refuse(odd->span, "this is not YAML: " + odd->message, odd->help);
      return;
    }
    const std::string_view culprit = content_.substr(offset, 1);
    std::string_view help = "check the indentation, and quote a hostlist that is inside [] or {}";
    if (culprit == "\t") help = "indent with spaces, not tabs";
    if (events_.is_encoding_error()) help = utf8_help;
    refuse({file_, offset, offset + static_cast<std::uint32_t>(culprit.size())},
           fmt::format("this is not YAML: {}", events_.error()), std::string(help));
  }

  // NOLINTBEGIN(*-union-access): libyaml's events are tagged unions
  void take(const yaml_event_t& event) {
    const Span span = span_of(event);
    switch (event.type) {
      case YAML_ALIAS_EVENT:
        refuse(span, "Slurm does not support YAML aliases", "write the value out");
        break;
      case YAML_SCALAR_EVENT: take_scalar(event, span); break;
      case YAML_SEQUENCE_START_EVENT:
        begin_collection(YamlNode::Kind::list, span,
                         event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE);
        break;
      case YAML_MAPPING_START_EVENT:
        begin_collection(YamlNode::Kind::mapping, span,
                         event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE);
        break;
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        // The end of an indented collection is marked after any comments that follow it.
        if (open_.back().is_flow && span.end > span.begin) last_end_ = span.end;
        end_value();
        break;
      default: break;
    }
  }

  void take_scalar(const yaml_event_t& event, Span span) {
    last_scalar_ = span.begin;
    const Text text = text_of(yaml_chars(event.data.scalar.value), span);
    if (open_.back().node->kind == YamlNode::Kind::mapping) {
      last_end_ = span.end;
      begin_member(text);
      return;
    }
    YamlNode& node = begin_value(span);
    node.kind = YamlNode::Kind::scalar;
    node.text = text;
    last_end_ = span.end;
    obey_tag(yaml_chars(event.data.scalar.tag), node, span);
    end_value();
  }
  // NOLINTEND(*-union-access)

  /// A view into the file where the value stands there as it is, after any tag or quote.
  Text text_of(std::string_view value, Span span) {
    std::string_view written = sources_->text(span);
    std::uint32_t end = span.end;
    if (!written.ends_with(value) && !written.empty()) {
      written.remove_suffix(1);
      --end;
    }
    if (!written.ends_with(value)) return {sources_->keep(std::string(value)), span};
    const Span inside{file_, end - static_cast<std::uint32_t>(value.size()), end};
    return {sources_->text(inside), inside};
  }

  void obey_tag(std::string_view tag, YamlNode& node, Span span) {
    constexpr std::string_view prefix = "tag:yaml.org,2002:";
    if (!tag.starts_with(prefix)) return;
    tag.remove_prefix(prefix.size());
    const std::string_view value = node.text.value;
    if (tag == "null" && is_yaml_null_word(value)) {
      node.kind = YamlNode::Kind::null;
    } else if (tag == "null" || tag == "seq" || tag == "map" ||
               (tag == "int" && !parse_yaml_integer(value))) {
      refuse(span, fmt::format("{} does not fit its tag !!{}", quote(value), tag),
             "remove the tag");
    }
  }

  void begin_member(Text key) {
    OpenValue& mapping = open_.back();
    if (mapping.is_repeated) tree_.repeated_keys.back().garbles = true;
    std::vector<YamlNode>& members = mapping.node->children;
    const auto [known, is_new] = mapping.index_of_key.try_emplace(key.value, members.size());
    if (is_new) members.push_back({.key = key, .span = key.span});
    YamlNode& member = members[known->second];
    if (!is_new) {
      tree_.repeated_keys.push_back({key, member.key.span, member.kind == YamlNode::Kind::list});
      member.key = key;
    }
    open_.push_back({.node = &member, .is_repeated = !is_new});
  }

  /// The node that a value at `span` goes into: in a list, a new item.
  YamlNode& begin_value(Span span) {
    if (const OpenValue& list = open_.back(); list.node->kind == YamlNode::Kind::list) {
      if (!list.is_flow) span.begin = std::min(span.begin, skip_blanks(last_end_));
      open_.push_back({&list.node->children.emplace_back()});
    }
    open_.back().node->span = span;
    return *open_.back().node;
  }

  void begin_collection(YamlNode::Kind kind, Span span, bool is_flow) {
    YamlNode& node = begin_value(span);
    node.kind = kind;
    node.children.clear();
    open_.back() = {.node = &node, .is_flow = is_flow};
    last_end_ = span.begin;
    if (open_.size() > deepest_yaml) {
      refuse(span, fmt::format("the file nests more than {} levels deep", deepest_yaml),
             "no topology needs that many");
    }
  }

  void end_value() {
    Span& span = open_.back().node->span;
    span.end = std::max(span.begin, last_end_);
    open_.pop_back();
  }

  /// Past white space and comments.
  [[nodiscard]] std::uint32_t skip_blanks(std::size_t offset) const {
    offset = content_.find_first_not_of(white_space, offset);
    while (offset < content_.size() && content_[offset] == '#') {
      offset = content_.find_first_not_of(white_space, content_.find_first_of("\r\n", offset));
    }
    return static_cast<std::uint32_t>(std::min(offset, content_.size()));
  }

  void find_unread_text() {
    std::uint32_t offset = skip_blanks(last_end_);
    while (content_.substr(offset, 3) == "---" || content_.substr(offset, 3) == "...") {
      offset = skip_blanks(offset + 3);
    }
    if (offset == content_.size()) return;
    tree_.unread = {file_, offset, std::max(offset, sources_->line_at(file_, offset).end)};
  }

  Sources* sources_;
  FileId file_;
  std::string_view content_;
  YamlEvents events_;
  YamlTree tree_;
  std::vector<OpenValue> open_;
  /// Where the last scalar or bracket ended.
  std::uint32_t last_end_ = 0;
  /// Where the last scalar began.
  std::uint32_t last_scalar_ = 0;
};

}  // namespace

const YamlNode* YamlNode::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      children, [name](const YamlNode& child) { return child.key.value == name; });
  return found == children.end() ? nullptr : &*found;
}

YamlTree read_yaml_tree(Sources& sources, FileId file) {
  return YamlTreeBuilder(sources, file).build();
}

bool is_yaml_null_word(std::string_view text) {
  return text.empty() || text.front() == '~' || equal_ignoring_case(text, "null");
}

std::optional<std::int64_t> parse_yaml_integer(std::string_view text) {
  const std::string digits(text);
  char* end = nullptr;
  const std::int64_t number =
      std::strtoll(digits.c_str(), &end, starts_with_ignoring_case(text, "0x") ? 16 : 10);
  return end != digits.c_str() && *end == '\0' ? std::optional(number) : std::nullopt;
}

}  // namespace slurmtopo
