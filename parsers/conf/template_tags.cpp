#include "parsers/conf/template_tags.hpp"

#include <algorithm>
#include <tao/pegtl.hpp>

#include "model/base/text.hpp"

namespace slurmtopo {
namespace template_tags {
namespace {

namespace pegtl = tao::pegtl;
using Language = TemplateTag::Language;
using Role = TemplateTag::Role;

/// A tag that is never closed takes the rest of the file, so that no byte is searched twice.
template <class Open, class Close>
struct Between : pegtl::seq<Open, pegtl::until<pegtl::sor<Close, pegtl::eof>>> {};

struct JinjaValue : Between<pegtl::two<'{'>, pegtl::two<'}'>> {};
struct JinjaStatement : Between<pegtl::string<'{', '%'>, pegtl::string<'%', '}'>> {};
struct JinjaComment : Between<pegtl::string<'{', '#'>, pegtl::string<'#', '}'>> {};
struct Erb : Between<pegtl::string<'<', '%'>, pegtl::string<'%', '>'>> {};
struct Placeholder : pegtl::seq<pegtl::one<'{'>, pegtl::identifier_first,
                                pegtl::star<pegtl::not_one<'{', '}', ' ', '\n'>>, pegtl::one<'}'>> {
};
struct Call : pegtl::seq<pegtl::sor<TAO_PEGTL_STRING("block"), TAO_PEGTL_STRING("switch"),
                                    TAO_PEGTL_STRING("ring"), TAO_PEGTL_STRING("torus"),
                                    TAO_PEGTL_STRING("feature")>,
                         pegtl::opt<TAO_PEGTL_STRING("with")>, Placeholder> {};
struct LonePlaceholder : Placeholder {};
struct Hash : pegtl::one<'#'> {};
struct Break : pegtl::one<'\n'> {};
struct File
    : pegtl::star<pegtl::sor<JinjaValue, JinjaStatement, JinjaComment, Erb, Call, LonePlaceholder,
                             pegtl::string<'\\', '#'>, Hash, Break, pegtl::any>> {};

/// Go writes its statements and comments between the same braces as its values.
Role role_in_braces(std::string_view tag) {
  const auto words = split(tag.substr(0, 24), "{}-~ \t\n");
  if (words.empty()) return Role::value;
  if (words.front().starts_with("/*")) return Role::comment;
  constexpr std::array statements{"if", "else", "end", "range", "with", "define"};
  return std::ranges::count(statements, words.front()) > 0 ? Role::statement : Role::value;
}

Role role_in_erb(std::string_view tag) {
  const std::size_t mark = tag.find_first_not_of("<%-");
  if (mark == std::string_view::npos) return Role::statement;
  if (tag[mark] == '#') return Role::comment;
  return tag[mark] == '=' ? Role::value : Role::statement;
}

bool is_unclosed(std::string_view tag, Language language, Role role) {
  if (language == Language::placeholder) return false;
  const std::string_view opener = tag.substr(0, 2);
  std::string closer{opener[1], language == Language::erb ? '>' : '}'};
  if (opener == "{{") closer = "}}";
  if (!tag.substr(2).ends_with(closer)) return true;
  // Another tag starts on a later line of this one, which only a comment allows.
  return role != Role::comment && tag.find(opener, tag.find('\n')) != std::string_view::npos;
}

struct Finder {
  std::string_view text;
  std::vector<TemplateTag> tags;
  bool is_in_comment = false;

  void add(std::string_view tag, Language language, Role role) {
    const auto begin = static_cast<std::uint32_t>(tag.data() - text.data());
    tags.push_back({{.begin = begin, .end = begin + static_cast<std::uint32_t>(tag.size())},
                    language,
                    role,
                    is_in_comment,
                    is_unclosed(tag, language, role)});
  }
};

template <class Rule>
struct Action {
  static void apply(const auto& in, Finder& finder) {
    const std::string_view tag = in.string_view();
    if constexpr (std::is_same_v<Rule, JinjaValue>)
      finder.add(tag, Language::jinja, role_in_braces(tag));
    if constexpr (std::is_same_v<Rule, JinjaStatement>)
      finder.add(tag, Language::jinja, Role::statement);
    if constexpr (std::is_same_v<Rule, JinjaComment>)
      finder.add(tag, Language::jinja, Role::comment);
    if constexpr (std::is_same_v<Rule, Erb>) finder.add(tag, Language::erb, role_in_erb(tag));
    if constexpr (std::is_same_v<Rule, LonePlaceholder>)
      finder.add(tag, Language::placeholder, Role::value);
    if constexpr (std::is_same_v<Rule, Hash>) finder.is_in_comment = true;
    if constexpr (std::is_same_v<Rule, Break>) finder.is_in_comment = false;
  }
};

}  // namespace
}  // namespace template_tags

std::vector<TemplateTag> find_template_tags(std::string_view text) {
  if (text.find('{') == std::string_view::npos && text.find("<%") == std::string_view::npos)
    return {};
  template_tags::Finder finder{text};
  tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy> in(text, "");
  tao::pegtl::parse<template_tags::File, template_tags::Action>(in, finder);
  return std::move(finder.tags);
}

bool holds_template_tags(std::string_view text) {
  return std::ranges::any_of(find_template_tags(text), [text](const TemplateTag& tag) {
    // After a letter, braces may be a misspelt hostlist function.
    const char before = tag.span.begin > 0 ? to_lower(text[tag.span.begin - 1]) : ' ';
    const bool is_slurms = before == '$' || (before >= 'a' && before <= 'z');
    return !tag.is_commented_out &&
           (tag.language != TemplateTag::Language::placeholder || !is_slurms);
  });
}

}  // namespace slurmtopo
