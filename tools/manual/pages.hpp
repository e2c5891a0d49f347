#pragma once

#include "tools/cli/command.hpp"
#include "tools/manual/page.hpp"

namespace slurmtopo::manual {

Page program_page();
Page command_page(const commands::Command& command);
Page settings_page(Page::Markup markup);
Page rules_page(Page::Markup markup);

}  // namespace slurmtopo::manual
