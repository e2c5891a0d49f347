#include "parsers/conf/slurm_hash.hpp"

#include <algorithm>

namespace slurmtopo {
namespace {

/// CRC-16/XMODEM in a register of 32 bits, over the lines in the order in which they are read.
/// common/parse_config.c: _compute_hash_val
class ConfHasher {
 public:
  explicit ConfHasher(const Cluster& cluster)
      : sources_(&cluster.sources), includes_(cluster.slurm_conf->includes) {}

  std::uint32_t hash = 0;

  void add_file(FileId file) {
    const std::string_view content = (*sources_)[file].content;
    std::size_t done = 0;
    // The Includes of all files are listed in the order of reading.
    while (!includes_.empty() && includes_.front().path.span.file == file &&
           includes_.front().path.span.begin >= done) {
      const Include& include = includes_.front();
      includes_ = includes_.subspan(1);
      const std::size_t end =
          std::min(content.find('\n', include.path.span.end), content.size() - 1) + 1;
      add_text(content.substr(done, end - done));
      done = end;
      if (include.file != no_file) add_file(include.file);
    }
    add_text(content.substr(done));
  }

 private:
  void add_text(std::string_view text) {
    constexpr std::uint32_t polynomial = 0x1021;
    for (const char byte : text) {
      // NOLINTNEXTLINE(*-signed-char-misuse,cert-str34-c): Slurm extends the sign too
      hash ^= static_cast<std::uint32_t>(byte) << 8U;
      for (int bit = 0; bit < 8; ++bit) hash = (hash << 1U) ^ ((hash >> 15U & 1U) * polynomial);
    }
  }

  const Sources* sources_;
  std::span<const Include> includes_;
};

}  // namespace

std::uint32_t slurm_hash(const Cluster& cluster) {
  if (!cluster.slurm_conf) return 0;
  ConfHasher hasher(cluster);
  hasher.add_file(cluster.slurm_conf->file);
  return hasher.hash;
}

}  // namespace slurmtopo
