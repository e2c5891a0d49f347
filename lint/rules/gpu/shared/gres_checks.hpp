#pragma once

#include <string_view>
#include <vector>

#include "lint/engine/folded_findings.hpp"
#include "lint/engine/rule.hpp"
#include "model/gpu/gres_conf.hpp"

namespace slurmtopo::lint {

inline constexpr std::string_view node_is_invalid = "the nodes become INVAL and take no jobs";

/// A daemon first reads the lines of a node, and then matches them with its `Gres=`.
enum class GresStage : std::uint8_t { reading, matching };

/// Gives one finding for one mistake, however many sets of nodes share it.
class FoldingReport {
 public:
  void add(const NodeSet& nodes, Finding finding);
  /// For what makes slurmd exit, and slurmctld too if the nodes are cloud nodes.
  void add_exit(const GresSetup& setup, GresStage stage, Finding finding);
  [[nodiscard]] std::vector<Finding> take() { return folded_.take(); }
  void move_to(Report& report) { folded_.move_to(report); }

 private:
  FoldedFindings folded_;
};

using SetupCheck = void (*)(const Cluster&, const GresSetup&, FoldingReport&);

/// Checks each setup, unless nothing reads gres.conf.
void check_setups(const Cluster& cluster, Report& report, SetupCheck check);
/// Checks those of `loaded_setups`.
void check_loaded_setups(const Cluster& cluster, Report& report, SetupCheck check);

/// The setups of defined nodes whose slurmd gets through reading and comparing its lines.
const std::vector<const GresSetup*>& loaded_setups(const Cluster& cluster);

/// Where an item stands in the `Gres=` of the setup's first node.
Span span_of(const GresSetup& setup, const Gres& item);

/// Why slurmd finds fewer GPUs than `Gres=` gives a node.
enum class GpuShortage : std::uint8_t {
  none,
  /// `AutoDetect` was meant to find them, and has no effect.
  no_detector,
  no_line,
  no_file,
  other_type,
  too_few,
};
GpuShortage gpu_shortage(const Cluster& cluster, const GresSetup& setup);

}  // namespace slurmtopo::lint
