#pragma once

#include <optional>
#include <string_view>

#include "model/gpu/hardware.hpp"

namespace slurmtopo {

/// Reads the output of `lscpu -p`. Nothing if the text holds none; damaged output is an `Error`
/// that begins with `origin`.
std::optional<CpuTable> parse_cpu_table(std::string_view text, std::string_view origin);

/// Reads the output of `nvidia-smi topo -m`, also after a terminal or a mail program has changed
/// its white space. Nothing if the text holds no such table; a damaged one is an `Error` that
/// begins with `origin`.
std::optional<GpuMatrix> parse_gpu_matrix(std::string_view text, std::string_view origin);

}  // namespace slurmtopo
