#pragma once

#include <optional>
#include <string>

#include "model/base/notice.hpp"
#include "model/inventory/inventory.hpp"
#include "parsers/inventory/byte_window.hpp"
#include "parsers/inventory/ibnetdiscover.hpp"
#include "parsers/inventory/options.hpp"

namespace slurmtopo::inventory {

/// An input that is one of Slurm's own files, which only the config's reader can take.
struct SlurmFile {
  /// "slurm.conf", "topology.conf" or "topology.yaml".
  std::string_view name;
  std::string content;
};

/// Recognises the source of each input, and gathers the records of all in one inventory.
class Reader {
 public:
  Reader(ReadOptions options, Inventory& inventory, Notices& notices)
      : options_(std::move(options)),
        inventory_(&inventory),
        notices_(&notices),
        fabric_(inventory) {}

  [[nodiscard]] std::optional<SlurmFile> read(ByteWindow input);
  /// Two columns: an instance's id or the inventory's name for it, and the node's name.
  void read_names(ByteWindow input);
  /// After the last input.
  void finish() { fabric_.finish(*notices_); }

 private:
  std::optional<SlurmFile> read_text(std::string text, std::string_view file);

  ReadOptions options_;
  Inventory* inventory_;
  Notices* notices_;
  FabricReader fabric_;
};

}  // namespace slurmtopo::inventory
