#include <fmt/format.h>

#include "lint/engine/rule.hpp"
#include "model/base/text.hpp"
#include "model/cluster/file_use.hpp"

namespace slurmtopo::lint::cut_password {
namespace {

/// common/parse_config.c: _strip_comments, _strip_escapes
void check_field(const Sources& sources, const Field& field, Report& report) {
  const Span line = sources.line_at(field.span.file, field.span.begin);
  std::string_view written = sources.text({line.file, field.span.begin, line.end});
  const bool is_quoted = sources.text({line.file, line.begin, field.span.begin}).ends_with('"');
  written = trim(written.substr(0, written.find_first_of(is_quoted ? "\"" : white_space)));
  bool is_altered = false;
  bool is_cut = false;
  for (std::size_t at = 0; at < written.size(); ++at) {
    const std::string_view pair = written.substr(at, 2);
    if (pair == "\\#" || pair == "\\\\") {
      ++at;
    } else if (pair.size() == 2 && pair.front() == '\\') {
      is_altered = true;
    } else if (pair.front() == '#') {
      is_cut = true;
    }
  }
  if (!is_cut && !is_altered) return;
  report.add(
      {.span = field.name_span(),
       .message = fmt::format(fmt::runtime(is_cut ? "{} is cut off at its '#', even in quotes"
                                                  : "{} loses its backslash"),
                              printable(field.name)),
       .effect = "Slurm sends a different password from the one that you wrote",
       .help = is_cut ? "write \\# for each #, or put a space before a comment"
                      : R"(write \\ for each \)"});
}

void check(const Cluster& cluster, Report& report) {
  const auto look_at = [&](const Field* field) {
    if (field != nullptr) check_field(cluster.sources, *field, report);
  };
  look_at(cluster.setting("JobCompPass"));
  look_at(values_of(cluster, "slurmdbd.conf").find("StoragePass"));
  const Values gather = values_of(cluster, "acct_gather.conf");
  look_at(gather.find("EnergyIPMIPassword"));
  look_at(gather.find("ProfileInfluxDBPass"));
}

}  // namespace

extern constinit const Rule rule{
    .id = "cut-password",
    .level = Level::error,
    .summary = "A password contains a # or a backslash, which Slurm does not read literally.",
    .why =
        "A # starts a comment anywhere on a line, even in quotes, and a backslash only escapes the "
        "next character. The database then refuses what is left of the password.",
    .bad = {.other_name = "slurmdbd.conf",
            .other = "DbdHost=head\n"
                     "StorageType=accounting_storage/mysql\n"
                     "StoragePass=made#up\n"},
    .good = {.other = "DbdHost=head\n"
                      "StorageType=accounting_storage/mysql\n"
                      "StoragePass=made\\#up\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::cut_password
