#include "parsers/jobs/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/base/error.hpp"
#include "model/base/text.hpp"
#include "parsers/inventory/csv.hpp"
#include "parsers/inventory/text_lines.hpp"
#include "parsers/jobs/options.hpp"
#include "parsers/jobs/sacct_row.hpp"
#include "parsers/jobs/script.hpp"

namespace slurmtopo {
namespace {

using inventory::TextLines;
using sacct::Column;
using Cells = std::vector<std::string_view>;
using VisitJob = std::function<void(const PastJob&)>;

constexpr std::string_view history_help =
    "give a line of sbatch options for each job, or the output of: sacct -a -X -P -o "
    "JobID,Partition,ReqTRES,Timelimit,Constraints,SubmitLine";
constexpr std::size_t longest_row = std::size_t{1} << 16U;
/// Of the bars in a row, beyond those between its cells.
constexpr std::size_t most_stray_bars = 16;

Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  for (std::size_t end = 0; end != std::string_view::npos; line.remove_prefix(end + 1)) {
    end = line.find(separator);
    cells.push_back(line.substr(0, end));
  }
  return cells;
}

/// Also a blank line, a rule or a fence.
bool is_comment(std::string_view line) {
  return line.find_first_not_of(" \t-=|`") == std::string_view::npos || trim(line).starts_with('#');
}

struct HistoryHeader {
  std::string_view line;
  char separator = '|';
  std::vector<Column> columns;

  [[nodiscard]] bool has(Column column) const { return std::ranges::count(columns, column) > 0; }
  [[nodiscard]] bool has_size() const {
    return std::ranges::any_of(columns, [](Column each) {
      return each >= Column::tres && each <= Column::given_cpus && each != Column::memory;
    });
  }
};

/// A bar is sacct's separator; the others come from `--delimiter` or a spreadsheet.
std::optional<HistoryHeader> history_header(std::string_view line) {
  const std::size_t first = line.find_first_of("|\t;,");
  HistoryHeader header{line, first == std::string_view::npos ? '|' : line[first]};
  for (std::string_view title : cells_of(line, header.separator)) {
    title = trim(title);
    if (title.size() > 1 && title.front() == '"') title = title.substr(1, title.size() - 2);
    if (title.find('=') != std::string_view::npos || title.find(" -") != std::string_view::npos) {
      return std::nullopt;
    }
    header.columns.push_back(sacct::column_named(title));
  }
  const bool is_known =
      std::ranges::any_of(header.columns, [](Column each) { return each > Column::text; });
  return is_known ? std::optional(header) : std::nullopt;
}

class HistoryReader {
 public:
  HistoryReader(std::string_view name, const Release& release, const VisitJob& visit)
      : name_(name), release_(&release), visit_(&visit) {}

  std::vector<std::string> run(std::string_view text) {
    constexpr int most_titles = 5;
    TextLines lines(text);
    int titles = 0;
    while (const auto line = lines.next()) {
      if (is_comment(*line)) continue;
      const auto words = split(line->substr(0, longest_row), white_space);
      if (!words.empty() &&
          (words.front().starts_with('-') || sacct::is_submit_command(words.front()))) {
        if (titles > 0) break;
        read_option_lines(text);
      } else if (const auto header = history_header(*line)) {
        read_table(*header, text, lines);
      } else if (++titles <= most_titles) {
        continue;
      }
      break;
    }
    if (jobs_ == 0) {
      throw Error(
          fmt::format("{} {}", name_,
                      titles > 0 && header_.columns.empty()
                          ? "starts with neither options of sbatch nor the header of 'sacct -P'"
                          : "holds no job"),
          std::string(history_help));
    }
    return {gaps_.begin(), gaps_.end()};
  }

 private:
  /// A limit that one job passes is that job's fault alone.
  void deliver(std::uint32_t line, const auto& read) {
    PastJob job;
    try {
      job = read();
    } catch (const Error& error) {
      job.fault = error.what();
    }
    job.line = line;
    ++jobs_;
    (*visit_)(job);
  }

  void read_option_lines(std::string_view text) {
    TextLines lines(text);
    while (const auto line = lines.next()) {
      if (!is_comment(*line)) deliver(lines.number(), [&] { return job_of_options(*line); });
    }
  }

  PastJob job_of_options(std::string_view line) {
    if (line.size() > longest_row) return {.fault = "its line is longer than 64 KiB"};
    std::vector<std::string> words;
    if (!split_sbatch_words(line, words)) return {.fault = "a quote is not closed"};
    PastJob job;
    jobs::JobRequest& request = job.readings.emplace_back();
    if (!sacct::read_command(words, *release_, request))
      gaps_.insert("the #SBATCH lines of scripts");
    return request.fault.empty() ? std::move(job) : PastJob{.fault = request.fault};
  }

  void read_table(const HistoryHeader& header, std::string_view text, TextLines& lines) {
    header_ = header;
    if (!header.has_size() && !header.has(Column::submit_line)) {
      throw Error(fmt::format("{}:{}: no column says how large a job is", name_, lines.number()),
                  std::string(history_help));
    }
    note_missing_columns();
    if (header.separator == '|' && !header.line.starts_with('"')) {
      read_barred_rows(lines);
      return;
    }
    inventory::for_each_csv_row(text, header.separator, [&](const inventory::CsvRow& row) {
      Cells cells(row.cells.begin(), row.cells.end());
      cells.resize(std::max(cells.size(), header.columns.size()));
      if (row.line <= lines.number() || is_step(cells)) return true;
      const bool is_even = !row.is_broken && cells.size() == header.columns.size();
      deliver(row.line, [&] { return is_even ? job_of_cells(cells) : uneven_row(); });
      return true;
    });
  }

  void note_missing_columns() {
    const auto note = [this](bool is_there, std::string_view what, std::string_view column) {
      if (!is_there) gaps_.insert(fmt::format("{}, as there is no column {}", what, column));
    };
    const bool has_tres = header_.has(Column::tres) || header_.has(Column::given_tres);
    note(header_.has(Column::partition), "the jobs' partitions", "Partition");
    note(header_.has(Column::time), "time limits", "Timelimit");
    note(header_.has(Column::constraints), "features", "Constraints");
    note(has_tres, header_.has(Column::memory) ? "GPUs" : "memory and GPUs", "ReqTRES");
    gaps_.insert("options that sacct does not record, such as a script's --nodelist");
  }

  /// sacct escapes nothing, so the text of a cell may hold bars and line breaks.
  void read_barred_rows(TextLines& lines) {
    bool may_go_on = false;
    while (const auto line = lines.next()) {
      if (is_comment(*line) || *line == header_.line) continue;
      const std::uint32_t number = lines.number();
      Cells cells = cells_of(*line, '|');
      const bool is_short = cells.size() < header_.columns.size();
      if (is_short && may_go_on) continue;
      if (is_short && has_inline_script(cells)) cells = cells_of(whole_row(*line, lines), '|');
      may_go_on = header_.columns.back() == Column::submit_line && has_inline_script(cells);
      if (!is_step(cells)) deliver(number, [&] { return job_of_barred_cells(cells); });
    }
  }

  [[nodiscard]] bool has_inline_script(const Cells& cells) const {
    return header_.has(Column::submit_line) &&
           std::ranges::any_of(cells, [](std::string_view cell) {
             return cell.find(" --wrap") != std::string_view::npos ||
                    cell.find("sh -c ") != std::string_view::npos;
           });
  }

  /// With as many of the next lines as it takes to have every cell.
  std::string_view whole_row(std::string_view row, TextLines& lines) const {
    auto bars = std::ranges::count(row, '|');
    while (bars + 1 < std::ssize(header_.columns) && row.size() <= longest_row) {
      const auto line = lines.next();
      if (!line) break;
      bars += std::ranges::count(*line, '|');
      row = {row.begin(), line->end()};
    }
    return row;
  }

  /// Steps have ids such as 12.batch, and neither a partition nor a request.
  [[nodiscard]] bool is_step(const Cells& cells) const {
    for (const Column column : {Column::id, Column::tres, Column::partition}) {
      const auto at = static_cast<std::size_t>(std::ranges::find(header_.columns, column) -
                                               header_.columns.begin());
      if (at >= std::min(cells.size(), header_.columns.size())) continue;
      const std::string_view cell = trim(cells[at]);
      if (column != Column::id) return cell.empty();
      return !cell.empty() && is_digit(cell.front()) && cell.find('.') != std::string_view::npos;
    }
    return false;
  }

  static PastJob uneven_row() { return {.fault = "its cells do not match the header"}; }

  [[nodiscard]] PastJob job_of_cells(const Cells& cells) const {
    sacct::Row row;
    for (std::size_t at = 0; at < cells.size(); ++at) {
      if (cells[at].size() > longest_row) return {.fault = "a cell is longer than 64 KiB"};
      if (row[header_.columns[at]].empty()) row[header_.columns[at]] = trim(cells[at]);
    }
    return sacct::read_row(row, *release_);
  }

  /// Tries each way to share out stray bars between Constraints and one other column of text.
  [[nodiscard]] PastJob job_of_barred_cells(const Cells& cells) const {
    const std::vector<Column>& columns = header_.columns;
    if (cells.size() == columns.size()) return job_of_cells(cells);
    if (cells.size() < columns.size() || cells.size() > columns.size() + most_stray_bars)
      return uneven_row();
    const std::size_t strays = cells.size() - columns.size();
    std::map<std::string, PastJob> meanings;
    const auto consider = [&](std::size_t in_constraints, std::size_t text_column) {
      const auto joined = join_cells(cells, in_constraints, text_column);
      PastJob job = joined ? job_of_cells(*joined) : uneven_row();
      if (job.fault.empty()) meanings.try_emplace(to_sbatch_options(job.readings.front()), job);
    };
    const bool has_constraints = header_.has(Column::constraints);
    if (has_constraints) consider(strays, columns.size());
    for (std::size_t at = 0; at < columns.size(); ++at) {
      if (columns[at] != Column::text && columns[at] != Column::submit_line) continue;
      for (std::size_t some = 0; some < (has_constraints ? strays : 1); ++some) consider(some, at);
    }
    if (meanings.size() == 1) return meanings.begin()->second;
    return meanings.empty() ? uneven_row()
                            : PastJob{.fault = "it is not clear which cell a '|' belongs to"};
  }

  /// Nothing where that leaves something else than a command in SubmitLine.
  [[nodiscard]] std::optional<Cells> join_cells(const Cells& cells, std::size_t in_constraints,
                                                std::size_t text_column) const {
    std::size_t in_text = cells.size() - header_.columns.size() - in_constraints;
    Cells joined;
    auto cell = cells.begin();
    for (const Column column : header_.columns) {
      const auto* const begin = cell->begin();
      if (column == Column::constraints) std::advance(cell, std::exchange(in_constraints, 0));
      if (joined.size() == text_column) std::advance(cell, std::exchange(in_text, 0));
      const std::string_view text = joined.emplace_back(begin, (cell++)->end());
      const std::string_view word = text.substr(0, text.find(' '));
      if (column == Column::submit_line && !text.empty() && !sacct::is_submit_command(word))
        return std::nullopt;
    }
    return joined;
  }

  std::string_view name_;
  const Release* release_;
  const VisitJob* visit_;
  HistoryHeader header_;
  std::size_t jobs_ = 0;
  std::set<std::string> gaps_;
};

}  // namespace

std::vector<std::string> read_history(std::string_view text, std::string_view name,
                                      const Release& release, const VisitJob& visit) {
  if (text.find('\0') != std::string_view::npos) {
    throw Error(fmt::format("{} is not text: it holds NUL bytes, as UTF-16 does", name),
                "unpack it if it is compressed, or save it as UTF-8");
  }
  if (trim(text).find('\r') != std::string_view::npos &&
      text.find('\n') == std::string_view::npos) {
    throw Error(fmt::format("{} has CR alone for its line breaks", name),
                "save it with LF or CRLF");
  }
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return HistoryReader(name, release, visit).run(text);
}

}  // namespace slurmtopo
