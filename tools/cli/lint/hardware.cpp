#include "tools/cli/lint/options.hpp"

#include <array>

#include "tools/cli/saved_output.hpp"

namespace slurmtopo::commands {
namespace {

struct OutputSource {
  std::string_view option;
  std::string_view setting;
  std::string_view help;
  std::string_view example;
  OutputReader read = nullptr;
};

constexpr std::array<OutputSource, 3> output_sources{{
    {"gpu-topo", "hardware.gpu_topo", "saved output of 'nvidia-smi topo -m'",
     R"(["gpu[01-08]=hardware/a100-topo.txt"])", read_gpu_matrices},
    {"lscpu", "hardware.lscpu", "saved output of 'lscpu -p'",
     R"(["gpu[01-08]=hardware/a100-lscpu.txt"])", read_cpu_tables},
    {"slurmd-c", "hardware.slurmd_c", "saved output of 'slurmd -C'", R"(["hardware/slurmd-C.txt"])",
     read_slurmd_reports},
}};

}  // namespace

std::vector<Option> hardware_options() {
  std::vector<Option> options;
  options.reserve(output_sources.size());
  for (const OutputSource& source : output_sources) {
    options.push_back({.name = source.option,
                       .value_name = "[NODES=]FILE",
                       .help = source.help,
                       .completes = Completes::files,
                       .is_repeatable = true,
                       .setting = source.setting});
  }
  return options;
}

std::vector<SettingSpec> hardware_settings() {
  std::vector<SettingSpec> settings;
  settings.reserve(output_sources.size());
  for (const OutputSource& source : output_sources) {
    settings.push_back({source.setting, SettingSpec::Type::list, source.help, source.example});
  }
  return settings;
}

std::shared_ptr<const Hardware> read_hardware(const Invocation& invocation, const Site& site) {
  std::shared_ptr<Hardware> hardware;
  for (const OutputSource& source : output_sources) {
    const bool is_typed = invocation.has(source.option);
    for (const std::string& argument : invocation.values(source.option, &site)) {
      if (!hardware) hardware = std::make_shared<Hardware>();
      read_saved_output(argument, {is_typed ? "" : site.settings.path().parent_path()}, source.read,
                        site.release, *hardware);
    }
  }
  return hardware;
}

}  // namespace slurmtopo::commands
