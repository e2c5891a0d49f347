#include "model/gpu/cores.hpp"
#include "model/gpu/gpu_model.hpp"
#include "tests/support/catch.hpp"

namespace slurmtopo::testing::gpu_model {
namespace {

using Runs = std::vector<NodeSet::Run>;
constexpr CpuLayout two_sockets{
    .sockets = 2, .cores_per_socket = 4, .threads_per_core = 2, .cpus = 16};

TEST_CASE("The order of CPU numbers is told from the CPUs next to a device") {
  const auto cores_next_to = [](Runs runs) {
    const std::vector<CpuSet> sets{CpuSet(std::move(runs))};
    const auto order = infer_cpu_order(sets, two_sockets);
    return order ? to_ranges(cores_of(sets[0], *order, two_sockets)) : "unknown";
  };
  CHECK(cores_next_to({{4, 8}, {12, 16}}) == "4-7");
  CHECK(cores_next_to({{8, 16}}) == "4-7");
  CHECK(cores_next_to({{1, 2}, {3, 4}, {5, 6}, {7, 8}}) == "4-7");
  CHECK(cores_next_to({{8, 17}}) == "unknown");
}

TEST_CASE("Cores fit one whole socket or the whole node") {
  const auto fit = [](NodeId begin, NodeId end) {
    return socket_fit(CoreSet(NodeSet::Run{begin, end}), {.sockets = 3, .cores_per_socket = 4});
  };
  CHECK(fit(4, 8) == SocketFit::fits);
  CHECK(fit(0, 12) == SocketFit::fits);
  CHECK(fit(4, 7) == SocketFit::part_of_socket);
  CHECK(fit(0, 8) == SocketFit::several_sockets);
  CHECK(fit(8, 13) == SocketFit::out_of_range);
}

TEST_CASE("A GPU model is known whatever its vendor prefix, and MIG slices are told apart") {
  CHECK(gpu_model_key("Tesla_V100-SXM2-32GB") == gpu_model_key("v100_32g_sxm2"));
  CHECK(gpu_model_key("tesla") != gpu_model_key("nvidia"));
  CHECK(is_mig_profile("a100_3g.20gb"));
  CHECK(!is_mig_profile("a100_40gb"));
}

}  // namespace
}  // namespace slurmtopo::testing::gpu_model
