#include "parsers/conf/ignore_comments.hpp"

#include <algorithm>
#include <tao/pegtl.hpp>

#include "model/base/text.hpp"
#include "parsers/conf/lines.hpp"

namespace slurmtopo {
namespace {
namespace ignore_comments {

namespace pegtl = tao::pegtl;

constexpr std::string_view mark = "slurmtopo:";

struct Blanks : pegtl::star<pegtl::blank> {};
struct WholeFile : TAO_PEGTL_STRING("-file") {};
struct Word : pegtl::plus<pegtl::sor<pegtl::alnum, pegtl::one<'_'>>> {};
struct RuleId : pegtl::list<Word, pegtl::one<'-'>> {};
struct Reason : pegtl::star<pegtl::any> {};
struct Comment
    : pegtl::seq<pegtl::one<'#'>, Blanks, TAO_PEGTL_STRING("slurmtopo:"), Blanks,
                 TAO_PEGTL_STRING("ignore"), pegtl::opt<WholeFile>, pegtl::not_at<pegtl::alnum>,
                 Blanks, pegtl::opt<pegtl::list<RuleId, pegtl::seq<pegtl::one<','>, Blanks>>>,
                 pegtl::star<pegtl::one<' ', '\t', '-', ':'>>, Reason> {};

template <class Rule>
struct Action : pegtl::nothing<Rule> {};

template <>
struct Action<WholeFile> {
  static void apply0(IgnoreComment& comment, std::string_view content) {
    comment.scope = {comment.span.file, 0, static_cast<std::uint32_t>(content.size())};
  }
};

template <>
struct Action<RuleId> {
  static void apply(const auto& in, IgnoreComment& comment, std::string_view content) {
    const auto begin = static_cast<std::uint32_t>(in.begin() - content.data());
    comment.rules.push_back(
        {in.string_view(),
         {comment.span.file, begin, begin + static_cast<std::uint32_t>(in.size())}});
  }
};

template <>
struct Action<Reason> {
  static void apply(const auto& in, IgnoreComment& comment, std::string_view /*content*/) {
    comment.reason = trim(in.string_view());
  }
};

/// The logical lines that are more than a comment.
std::vector<Span> lines_with_content(const SourceFile& source, FileId file) {
  Sources copy;
  std::vector<Span> lines;
  for_each_conf_line(copy, copy.add({}, source.content), [&](const ConfLine& line) {
    if (!line.fields.empty() || line.include || line.leftover) {
      lines.push_back({file, line.span.begin, line.span.end});
    }
  });
  return lines;
}

Span scope_of(Span comment, std::span<const Span> lines, const Sources& sources) {
  auto line = std::ranges::upper_bound(lines, comment.begin, {}, &Span::end);
  if (line == lines.end()) return comment;
  Span scope = *line;
  if (sources[comment.file].path.extension() != ".yaml") return scope;
  const auto indent = [&sources](Span span) { return sources.text(span).find_first_not_of(' '); };
  const std::size_t depth = indent(scope);
  for (++line; line != lines.end() && indent(*line) > depth; ++line) scope.end = line->end;
  return scope;
}

}  // namespace ignore_comments
}  // namespace

std::vector<IgnoreComment> read_ignore_comments(const Sources& sources, FileId file) {
  namespace local = ignore_comments;
  const std::string_view content = sources[file].content;
  std::vector<IgnoreComment> comments;
  // A colon is rare, so the search skips through a large file.
  for (std::size_t at = local::mark.size(); (at = content.find(':', at)) != std::string_view::npos;
       ++at) {
    if (!content.substr(0, at + 1).ends_with(local::mark)) continue;
    const std::size_t hash = content.find_last_not_of(" \t", at - local::mark.size());
    if (hash == std::string_view::npos) continue;
    const std::size_t end = std::min(content.find_first_of("\r\n", at), content.size());
    IgnoreComment comment{
        .span = {file, static_cast<std::uint32_t>(hash), static_cast<std::uint32_t>(end)}};
    tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy> in(sources.text(comment.span), "");
    if (tao::pegtl::parse<local::Comment, local::Action>(in, comment, content)) {
      comments.push_back(std::move(comment));
    }
    at = end;
  }
  if (comments.empty()) return comments;
  const std::vector<Span> lines = local::lines_with_content(sources[file], file);
  for (IgnoreComment& comment : comments) {
    if (!comment.scope.known()) comment.scope = local::scope_of(comment.span, lines, sources);
  }
  return comments;
}

}  // namespace slurmtopo
